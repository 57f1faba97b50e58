"""Letter case and punctuation, from the model's line to the line as it would be sent."""

from collections import Counter

import regex

from data.masking import Mask
from data.rules import Capitalisation, EmojiPolicy, Rules
from data.spans import EMOJI, promo_codes, replace_templates, without_templates
from data.text import SPELLED_WORD
from rewriter.lexicon import Lexicon
from safety_filter.house_rules import phrase_pattern

_MINOR_WORDS = frozenset("a an and as at but by for in of on or the to with".split())
ALSO_WORDS = frozenset("I I'm I've I'll I'd US IT AM SAT ACT LED".split())
LONGEST_ACRONYM = 4


def finish(masked: str, mask: Mask, draft: str, rules: Rules, lexicon: Lexicon) -> str:
    named = _with_names(
        _punctuated(masked, mask.draft, lexicon), f"{mask.draft} {mask.brief}", lexicon
    )
    policy = rules.capitalisation or (Capitalisation.TITLE if _is_titled(mask.draft) else None)
    line = mask.reveal(_recased(named, policy, lexicon))
    codes = promo_codes(f"{draft} {mask.brief}")
    for phrase in (*codes, *rules.locked_phrases):
        if drafted := phrase_pattern(phrase).search(f"{draft} {mask.brief}"):
            line = _respelled(line, drafted[0])
    if rules.emoji is EmojiPolicy.NONE:
        return _without_emoji(line)
    had, has = (Counter(EMOJI.findall(without_templates(text))) for text in (draft, line))
    # The model likes to end on the draft's emoji even when it has already copied it.
    while (last := line.rpartition(" ")[2]) in had and has[last] > had[last]:
        line, has[last] = line.removesuffix(last).rstrip(), has[last] - 1
    return " ".join([line, *(each for each in had if not has[each])])


def after_greeting(greeting: str, body: str, line: str, lexicon: Lexicon) -> str:
    """The line behind the draft's greeting, in lower case if the draft's own body was."""
    return greeting + (lexicon.mid_sentence(line) if greeting and body[:1].islower() else line)


def _punctuated(text: str, draft: str, lexicon: Lexicon) -> str:
    """Behind a hook, the model copies the draft's lower case and its colon, and forgets its
    question mark."""

    def capitalised(word: regex.Match[str]) -> str:
        return word[0].capitalize() if lexicon.is_ordinary(word[0]) else word[0]

    if text.count(": ") == 2 and draft.count(": ") == 1 and not regex.search(" [-–—] ", text):
        text = " – ".join(text.rsplit(": ", 1))
    if question := regex.search(r"([^.!?]+)\?$", draft):
        asked = regex.escape(question[1].strip())
        text = regex.sub(rf"(?i)(?<={asked})[.!]?$", "?", text, count=1)
    return regex.sub(r"(?<=\w[?!] )\p{Ll}+\b(?![./])", capitalised, text)


def _is_titled(draft: str) -> bool:
    """Given such a draft, the model mixes its capitals with lower-case words of its own."""
    major = [word for word in SPELLED_WORD.findall(draft) if word.lower() not in _MINOR_WORDS]
    return len(major) >= 4 and all(word[0].isupper() for word in major) and not draft.isupper()


def _with_names(text: str, source: str, lexicon: Lexicon) -> str:
    """The model takes a name that opens the draft for a common noun, and lowers it."""
    spellings = SPELLED_WORD.findall(source)
    names = {
        word.lower(): word
        for word in spellings
        if not word.islower()
        and not (word.isupper() and len(word) > LONGEST_ACRONYM)
        and word.lower() not in spellings
        and not lexicon.is_ordinary(word)
    }
    return SPELLED_WORD.sub(lambda word: names.get(word[0].lower(), word[0]), text)


def _respelled(line: str, phrase: str) -> str:
    if phrase in line:
        return line
    # Only the last, for "save 20% with code save".
    last = regex.compile(phrase_pattern(phrase).pattern, regex.IGNORECASE | regex.REVERSE)
    return replace_templates(line, str, lambda prose: last.sub(lambda _: phrase, prose, count=1))


def _without_emoji(line: str) -> str:
    def strip(prose: str) -> str:
        # Between two clauses an emoji is the punctuation.
        prose = regex.sub(rf"(?<=\w) ?{EMOJI.pattern} (?=\p{{Lu}})", ". ", prose)
        return regex.sub(r" +(?=[ ,.!?:])", "", EMOJI.sub(" ", prose))

    return replace_templates(line, str, strip).strip()


def _recased(text: str, policy: Capitalisation | None, lexicon: Lexicon) -> str:
    def recase(match: regex.Match[str]) -> str:
        word, before = match[0], text[: match.start()]
        opens = bool(regex.search(r"^\W*$|[.!?] $", before))
        if policy is Capitalisation.LOWER:
            return word.lower()
        if word in ALSO_WORDS or not (word.islower() or lexicon.is_ordinary(word)):
            return word  # A name or an acronym.
        is_minor = word.lower() in _MINOR_WORDS and not before.endswith(": ")
        titled = policy is Capitalisation.TITLE and not is_minor
        return word.capitalize() if opens or titled else word.lower()

    return text if policy in {None, Capitalisation.AS_WRITTEN} else SPELLED_WORD.sub(recase, text)
