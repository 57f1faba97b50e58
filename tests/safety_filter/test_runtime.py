import numpy as np
import pytest
import torch
import transformers

from data.base_models import Pretrained
from safety_filter.classifier import CLASSIFIER
from safety_filter.runtime.encoders import padded
from safety_filter.runtime.heads import in_torch
from safety_filter.runtime.positions import skip_unused_positions


@pytest.mark.parametrize("tokens", [2, 7, 60])
def test_skipping_unused_positions_changes_nothing(tokens):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=50, hidden_size=16, intermediate_size=16, num_hidden_layers=2,
        num_attention_heads=2, relative_attention=True, position_buckets=16, share_att_key=True,
        pos_att_type=["p2c", "c2p"], max_position_embeddings=64, initializer_range=0.5,
    )  # fmt: skip
    model, ids = transformers.DebertaV2Model(config).eval(), torch.randint(50, (3, tokens))
    expected = model(ids).last_hidden_state
    skip_unused_positions(model)
    torch.testing.assert_close(model(ids).last_hidden_state, expected)


def test_the_converted_classifier_agrees_with_torch_at_any_length(starter):
    folder = starter.bundle.classifier
    tokenizer, run, _ = in_torch(CLASSIFIER, Pretrained.under(folder), folder, "cpu")
    for repeats in (1, 4, 40):
        pair = "Boots are 20% off until Friday. " * repeats, "Enjoy 20% off boots until Friday"
        [expected] = run(padded([tokenizer.encode(*pair)]))
        [found] = starter.filter.classifier.encoder.logits([pair])
        assert np.abs(found - expected).mean() < 0.3
