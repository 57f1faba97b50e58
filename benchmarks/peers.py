"""The usual ways to do the product's work, with the product's own weights.

Each writes in 15 emotions at beam 3, then runs the classifier and the ranker in plain torch on
every candidate. Neither runs the exact checks or the toxicity model, which favours them.
"""

import time
from pathlib import Path

import torch
import transformers
from peft import PeftModel

from data.base_models import Pretrained
from data.emotions import Emotion
from rewriter.bundle import Bundle
from rewriter.engines.t5 import merged_generator
from rewriter.prompts import Prompter, Shape, Style
from rewriter.ranker import RANKER
from safety_filter.classifier import CLASSIFIER
from safety_filter.runtime.adapters import load_base
from safety_filter.runtime.encoders import padded
from safety_filter.runtime.heads import in_torch
from training.corpus import Family

PREFIXES = [Style((emotion,), Shape.REWORD).tokens for emotion in Emotion]
BEAMS, MOST_TOKENS = 3, 48


class Stock:
    def __init__(self, bundle: Bundle, device: str) -> None:
        self.prompter = Prompter(Pretrained.under(bundle.generator).folder())
        self.model = merged_generator(bundle.generator).to(device)
        self.classifier, self.ranker = (
            in_torch(kind, Pretrained.under(folder), folder, device)
            for kind, folder in ((CLASSIFIER, bundle.classifier), (RANKER, bundle.ranker))
        )

    def write(self, drafts: list[str]) -> list[list[str]]:
        found = []
        for draft in drafts:
            source = [self.prompter.ids(self.prompter.source(draft))] * len(PREFIXES)
            begun = [[0, *self.prompter.ids(prefix)] for prefix in PREFIXES]
            output = self.model.generate(
                torch.tensor(source, device=self.model.device),
                decoder_input_ids=torch.tensor(begun, device=self.model.device),
                num_beams=BEAMS,
                num_return_sequences=BEAMS,
                max_new_tokens=MOST_TOKENS,
                early_stopping=True,
            )
            ids = output[:, 3:].clamp(max=len(self.prompter) - 1).tolist()
            found.append([self.prompter.text(self.prompter.tokens(each)) for each in ids])
        return found

    def improve(self, drafts: list[str]) -> None:
        for draft, lines in zip(drafts, self.write(drafts), strict=True):
            pairs = [(draft, line) for line in lines]
            for (tokenizer, run, _), texts in ((self.classifier, pairs), (self.ranker, lines)):
                run(padded(tokenizer.encode_batch(texts)))


class CTranslate2(Stock):
    def __init__(self, bundle: Bundle, folder: Path) -> None:
        import ctranslate2

        super().__init__(bundle, "cpu")
        base = Pretrained.under(bundle.generator).folder()
        converter = ctranslate2.converters.TransformersConverter(str(base))
        converter.load_model = lambda *_, **__: self.model
        converter.convert(str(folder), quantization="int8", force=True)
        self.translator = ctranslate2.Translator(str(folder), intra_threads=torch.get_num_threads())

    def write(self, drafts: list[str]) -> list[list[str]]:
        results = self.translator.translate_batch(
            [self.prompter.source(draft) for draft in drafts for _ in PREFIXES],
            target_prefix=PREFIXES * len(drafts),
            beam_size=BEAMS,
            num_hypotheses=BEAMS,
            max_decoding_length=MOST_TOKENS,
            max_batch_size=60,
        )
        lines = [self.prompter.text(each[2:]) for result in results for each in result.hypotheses]
        size = BEAMS * len(PREFIXES)
        return [lines[start : start + size] for start in range(0, len(lines), size)]


def trainer_seconds(adapter: Path, families: list[Family], folder: Path) -> float:
    """A Seq2SeqTrainer with its defaults, on the same adapter and the same pairs."""
    base = Pretrained.under(adapter)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base.folder())
    model = load_base(transformers.T5ForConditionalGeneration, base)
    pairs = [
        tokenizer(f"Rewrite: {family.draft}", text_target=f"{line.emotions[0]} = {line.text}")
        for family in families
        for line in family.lines
    ]
    trainer = transformers.Seq2SeqTrainer(
        PeftModel.from_pretrained(model, adapter, is_trainable=True),
        transformers.Seq2SeqTrainingArguments(
            folder, num_train_epochs=1, save_strategy="no", disable_tqdm=True
        ),
        transformers.DataCollatorForSeq2Seq(tokenizer),
        pairs,
    )
    started = time.perf_counter()
    trainer.train()
    return time.perf_counter() - started
