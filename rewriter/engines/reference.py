"""The generator on transformers: the reference for scores, and the engine on a GPU."""

from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration

from data.base_models import Pretrained
from rewriter.engines import Tokens
from rewriter.prompts import END, Prompter
from safety_filter.adapters import best_device, load_adapter, load_base


def merged_generator(adapter: Path) -> Any:
    model = load_base(T5ForConditionalGeneration, Pretrained.under(adapter))
    # transformers 5 calls every T5 tied, flan-t5 included, and peft then warns on merging.
    model.config.tie_word_embeddings = model.config.scale_decoder_outputs
    return load_adapter(model, adapter)


class TransformersEngine:
    def __init__(self, adapter: Path) -> None:
        self._prompter = Prompter(Pretrained.under(adapter).folder())
        self._model = merged_generator(adapter).to(best_device())
        self._start = self._model.config.decoder_start_token_id

    def first_tokens(self, source: Tokens, count: int) -> Tokens:
        odds = self._next_token_odds(source, [[]])[0, 0, : len(self._prompter)]
        return self._prompter.tokens(odds.topk(count).indices.tolist())

    def continuations(
        self, source: Tokens, prefixes: list[Tokens], beams: int, max_tokens: int
    ) -> list[list[tuple[Tokens, float]]]:
        found: list[list[tuple[Tokens, float]]] = [[] for _ in prefixes]
        [end] = self._prompter.ids([END])
        for length in {len(prefix) for prefix in prefixes}:
            rows = [row for row, prefix in enumerate(prefixes) if len(prefix) == length]
            output = self._model.generate(
                input_ids=self._tensor([self._prompter.ids(source)] * len(rows)),
                decoder_input_ids=self._decoder_inputs([prefixes[row] for row in rows]),
                num_beams=beams,
                num_return_sequences=beams,
                max_new_tokens=max_tokens,
                length_penalty=0.0,
                early_stopping=True,
                suppress_tokens=list(range(len(self._prompter), self._model.config.vocab_size)),
                output_scores=True,
                return_dict_in_generate=True,
            )
            sequences = output.sequences[:, 1 + length :].tolist()
            for index, (ids, score) in enumerate(
                zip(sequences, output.sequences_scores, strict=True)
            ):
                if end in ids:
                    line = self._prompter.tokens(ids[: ids.index(end)])
                    found[rows[index // beams]].append((line, float(score)))
        return found

    def log_probabilities(self, source: Tokens, targets: list[Tokens]) -> list[list[float]]:
        labels = self._tensor([self._prompter.ids(target) for target in targets])
        odds = self._next_token_odds(source, [target[:-1] for target in targets])
        chosen = odds.gather(-1, labels[..., None])[..., 0].tolist()
        return [row[: len(target)] for row, target in zip(chosen, targets, strict=True)]

    @torch.inference_mode()
    def _next_token_odds(self, source: Tokens, prefixes: list[Tokens]) -> torch.Tensor:
        encoded = self._model.encoder(self._tensor([self._prompter.ids(source)]))[0]
        logits: torch.Tensor = self._model(
            encoder_outputs=(encoded.expand(len(prefixes), -1, -1),),
            decoder_input_ids=self._decoder_inputs(prefixes),
        ).logits
        return logits.log_softmax(-1)

    def _decoder_inputs(self, prefixes: list[Tokens]) -> torch.Tensor:
        return self._tensor([[self._start, *self._prompter.ids(prefix)] for prefix in prefixes])

    def _tensor(self, rows: list[list[int]]) -> torch.Tensor:
        padded = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        return padded.to(self._model.device)
