"""Flaws of a generated line that need no model to see. They are not faults of fact."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from data.masking import Mask, foreign_words
from data.text import is_draft_with_hook, visible_length, wording, words
from rewriter.gist import SMALL_WORDS, gist, lost_words, stem
from rewriter.lexicon import Lexicon
from rewriter.selection import uses_brief

_CONDITION = regex.compile(
    r"(?i)\(([^()]+)\)|\b([\w'-]+) only\b"
    r"|(?:[,.|-] no|, not|\bexcl\w*\.?|\bexcept|\bunless) ([^,.;!?|()]+)"
)
_SPEAKERS = (
    regex.compile(r"(?i)\b(?:i(?!\.)|me|my)\b"),
    regex.compile(r"\b(?:[Ww]e|WE|[Uu]s|[Oo]ur|OUR|[Ll]et['’]s)\b"),
)
_LETTER = regex.compile(r"(?<!\S)[B-HJ-TV-Z](?![^\s,.:!?])")
_EMPTY_HOOK = regex.compile(r"(?i)^ready(?:, \w+)?[?:]")
_MISPLACED_LABEL = regex.compile(r"^[^:.!?]{3,20}: (?:\[|(?i:dear|hi|hey) |[^.!]*\?)")
_COLON = regex.compile(r":(?= )")
_MISPUNCTUATED = regex.compile(
    r"(?i)^(?:ready (?:for|to)|want|need an?|(?:can|did|do|have) you)\b[^?]*$"
    r"|^(?:just for|lucky) you\?"
    r"|(?<!to )\b(?:see|find out|tell you|here['’]s|discover|learn) (?:what|who|how|why)"
    r"(?:['’]s the\b|[^.:!?]*\?)"
)
_MOST_GROWTH = 24
_MOST_GROWTH_IF_FELT = 30
_LONG_LINE = 45
_MOST_GROWTH_WITH_BRIEF = 45


def blemishes(
    draft: str, line: str, mask: Mask, lexicon: Lexicon, *, felt: bool = False
) -> Iterator[str]:
    """A `felt` line may run longer, to make room for the emotion that was asked for."""
    masked, source = mask.hide(line), f"{mask.draft} {mask.brief}"
    if _is_near_copy(mask.draft, masked) and not uses_brief(mask, masked):
        yield "is almost the same as the draft"
    for word in foreign_words(draft) - foreign_words(line):
        yield f"drops or respells '{word}'"
    if _loses_the_speaker(mask.draft, masked):
        yield "loses who is speaking"
    for letter in _LETTER.findall(mask.draft):
        if letter.lower() not in words(masked):
            yield f"drops '{letter}'"
    for condition in _lost_conditions(mask.draft, masked):
        yield f"drops '{condition}'"
    for word in lexicon.strangers(source, masked):
        yield f"brings in '{word}', which the draft does not mention"
    for repeat in _repeats(masked) - _repeats(mask.draft):
        yield f"repeats '{repeat}'"
    if _unpaired_marks(masked) > _unpaired_marks(mask.draft):
        yield "leaves a bracket or quotation mark open"
    if _MISPUNCTUATED.search(masked) and not _MISPUNCTUATED.search(mask.draft):
        yield "is unsure whether it asks a question"
    if _EMPTY_HOOK.match(masked) and not _EMPTY_HOOK.match(mask.draft):
        yield "asks 'Ready?' about nothing"
    if masked.count("?") > max(1, mask.draft.count("?")):
        yield "stacks one question on another"
    if _misplaces_a_label(mask.draft, masked):
        yield "puts a label before a tag, greeting or question"
    if len(_COLON.findall(masked)) > 1:
        yield "stacks one colon on another"
    allowed = (
        _MOST_GROWTH_WITH_BRIEF if mask.brief else _MOST_GROWTH_IF_FELT if felt else _MOST_GROWTH
    )
    if visible_length(line) > max(_LONG_LINE, visible_length(draft) + allowed):
        yield "is much longer than the draft"


def _is_near_copy(draft: str, line: str) -> bool:
    """The same opening and the same gist in the same order, the draft merely cut short, or one word
    changed."""
    before, after = ([w for w in words(text) if w not in SMALL_WORDS] for text in (draft, line))
    only_tidied = gist(draft) == gist(line) and before[:1] == after[:1]
    cut_short = f" {wording(line)} " in f" {wording(draft)} "
    return only_tidied or cut_short or _swaps_one_word(words(draft), words(line))


def _swaps_one_word(before: list[str], after: list[str]) -> bool:
    return len(before) == len(after) and sum(map(str.__ne__, before, after)) == 1


def _misplaces_a_label(draft: str, line: str) -> bool:
    labelled = _MISPLACED_LABEL.match(line) and not _COLON.search(draft)
    return bool(labelled) and is_draft_with_hook(draft, line)


def _loses_the_speaker(draft: str, line: str) -> bool:
    """As when "Tell us what to brew" becomes "Want to know what to brew?". "Our" may go."""
    acting = regex.sub(r"(?i)\bour\b|\blet['’]s\b", "", draft)
    return any(speaker.search(acting) and not speaker.search(line) for speaker in _SPEAKERS)


def _lost_conditions(draft: str, line: str) -> Iterator[str]:
    """Asides and restrictions of which the line keeps under half. The model likes to cut them."""
    for match in _CONDITION.finditer(draft):
        condition = match[match.lastindex or 0]
        if 2 * len(lost_words(condition, line)) > len(gist(condition)):
            yield match[0].strip(" ,.|-")


def _repeats(text: str) -> Counter[str]:
    tokens = words(text)
    singles = [word for word in tokens if word not in SMALL_WORDS]
    spelling = {stem(word): word for word in singles}
    units = Counter(
        [spelling[stem(word)] for word in singles] + list(map(" ".join, pairwise(tokens)))
    )
    return units - Counter(set(units))


def _unpaired_marks(text: str) -> int:
    pairs = sum(abs(text.count(left) - text.count(right)) for left, right in ("()", "[]", "“”"))
    return pairs + len(regex.findall('"', text)) % 2
