"""The checkable facts in a line, in a form that ignores how they were spelled."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import regex

from data.spans import EMOJI, promo_codes, render, replace_templates

Key = tuple[str, ...]


@dataclass(frozen=True)
class Fact:
    key: Key
    said: str
    loose: bool = False
    """Loose wording ("one", "first") can stand for a fact but is not itself held to be one."""


_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_UNITS.split())} | {
    "fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50",
    "sixty": "60", "seventy": "70", "eighty": "80", "ninety": "90", "dozen": "12",
    "hundred": "100", "half": "1/2",
}  # fmt: skip
_LOOSE_NUMBER_WORDS = {
    "a": "1", "an": "1", "another": "1", "first": "1", "single": "1", "once": "1", "both": "2",
    "double": "2", "twice": "2", "second": "2", "pair": "2", "duo": "2", "triple": "3",
    "third": "3", "trio": "3", "fourth": "4", "fifth": "5", "tenth": "10", "decade": "10",
}  # fmt: skip
_IDIOMS = [
    (regex.compile(pattern, regex.IGNORECASE), plain)
    for pattern, plain in [
        (r"(?:\bhalf|½|\b1/2)[ -](?:off|(?:the )?priced?)\b", "50% off"),
        (r"\bsave half\b", "save 50%"),
        (r"\b(?:bogo|b1g1)\b(?! (?:\d+%|free))", "buy 1 get 1 free"),
        (r"\b(?:bogo|b1g1)\b", "buy 1 get 1"),
        (r"\b(?:noon|midday)\b", "12pm"),
        (r"\bw/o\b", "without"),
        (r"\bb4\b", "before"),
        (r"\b(\d+) ?[-–] ?(\d+%)", r"\1% to \2"),
        (r"(\p{Sc})(\d+)[-–](\d+)\b(?!%)", r"\1\2 to \1\3"),
        (r"(?<![\w.])\.(?=\d+%)", "0."),
        (r"\b(\d\d?)p\b", r"\1 pence"),
        (r"\bdouble (?=points|miles|stars|rewards)", "2x "),
        (r"\btriple (?=points|miles|stars|rewards)", "3x "),
        (r"(?<=\d ?%(?: intro)? )apr\b", "interest"),
        (r"’", "'"),
    ]
]
_CURRENCY_WORDS = {"dollar": "$", "buck": "$", "usd": "$", "euro": "€", "eur": "€"} | {
    "gbp": "£", "quid": "£", "rs": "₹", "inr": "₹", "cent": "¢",
}  # fmt: skip
_CURRENCY_CODES = "usd|eur|gbp|chf|cad|aud|nzd|inr|jpy|sek|nok|dkk|aed|rs|kr|zł"
_QUANTITY = regex.compile(
    rf"""
    (?:(?P<currency>(?:\b(?:us|ca?|au?|nz|hk|s|r))?\p{{Sc}}|\b(?:{_CURRENCY_CODES})\.?)\ ?)?
    (?P<number>\d+(?:[.,:]\d+)*|[\p{{No}}]|\b(?:{"|".join(_NUMBER_WORDS)})\b)
    (?P<scale>k\b|(?<=\p{{Sc}}[\d.]+)(?:m|bn?)\b|\ (?:million|billion)\b)?
    (?:\ ?(?P<percent>%|percent\b|per\ cent\b)
      |\ ?(?P<clock>[ap])\.?m\b\.?
      |\ ?(?P<currency>\p{{Sc}}(?!\d)|(?:dollar|buck|euro|cent|pence|quid|{_CURRENCY_CODES})s?\b))?
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_BEFORE_AMOUNT = {
    "up to": r"(?<!(?:warm|wake|step|back|level|sign|cozy|cosy) )up[ -]?to"
    r"|as (?:much|many|high) as|max(?:imum|\.)?(?: of)?|≤",
    "from": r"from|(?:start|begin)(?:s|n?ing)? (?:at|from)|as (?:low|little) as",
    "over": r"over|above|more than|at least|min(?:imum|\.)?(?: spend| order)?(?: of)?|spend|≥",
    "under": r"under|below|(?:less|fewer) than|<",
}
_FILLER = "just|only|an?|extra|whopping|huge|massive|full"
_BOUNDS_BEFORE = {
    bound: regex.compile(rf"(?ir)(?<!\w)({pattern})(?: (?:{_FILLER}))* ?\Z")
    for bound, pattern in _BEFORE_AMOUNT.items()
}
_BOUNDS_AFTER = {
    "over": regex.compile(
        r"(?i)\+(?!\w)|-plus\b| (?:\w+ )?(?:or more|(?:and|&|or) "
        r"(?:up|over|above|older))\b(?! (?:to )?\d)"
        r"| min(?:imum|\.? (?:spend|order|balance|deposit|purchase))\b"
    ),
    "under": regex.compile(r"(?i) (?:\w+ )?(?:or less|(?:and|&|or) (?:under|below))\b"),
    "up to": regex.compile(r"(?i) max\b"),
}
_AND_UP = regex.compile(r"(?i)\+| (?:and|&) up\b")

_WEEKDAYS = {
    "monday": "mon", "tuesday": "tues?", "wednesday": "weds?", "thursday": "thu(?:rs?)?",
    "friday": "fri", "saturday": "(?-i:Sat|SAT)",
    "sunday": r"(?<!the )(?-i:Sun|SUN)(?![ -][a-z]{3})",
}  # fmt: skip
_MONTHS = (
    "january february march april may june july august september october november december"
).split()
_PHRASES = {
    **{day: rf"{day}s?|{short}" for day, short in _WEEKDAYS.items()},
    **{
        month: rf"{month}|{month[:3]}t?(?=\.? \d)|(?<=\d(?:st|nd|rd|th)? ){month[:3]}t?"
        rf"|(?-i:{month[:3].title()}t?)"
        for month in _MONTHS
    },
    "may": r"may(?= \d)|(?<=\d(?:st|nd|rd|th)? )may"
    r"|(?-i:May|MAY)(?! (?i:we|i|you|your|the|be|like|have|love|need)\b)",
    "tomorrow": r"tomorrow|tmrw?",
    "midnight": r"midnight",
    "select": r"select(?:ed)?(?! (?:your|an?|the)\b)|participating|(?<!for )certain",
    "exclusions": r"(?<!no )excl(?:ud\w+|usions?)?|except|not (?:included|valid|incl)",
    "terms": r"(?:terms|t&cs?|conditions|restrictions) apply",
    "free": r"(?<!(?:feel|stress|hassle|gluten|sugar|dairy|cruelty) |\w-)free"
    r"(?! up| your| time| to| (?:on |this )?\w+(?:day|end)s?\b[^.!]*\?)"
    r"|freebies?|complimentary|on the house|no (?:extra )?(?:cost|charge)",
}
_LOOSE_PHRASES = {
    "saturday": r"sat", "sunday": r"sun", "may": r"may",
    "exclusions": r"no(?! excl| catch)|not|but|aside|extra|separate(?:ly)?|non",
    "free": r"free|gift|bonus|waived?|included|on us|nothing"
    r"|no-cost|our treat|covered|no \w+ fees?",
}  # fmt: skip
_PHRASE_PATTERNS = [
    (name, regex.compile(rf"(?i)\b(?:{pattern})\b"), loose)
    for loose, phrases in ((False, _PHRASES), (True, _LOOSE_PHRASES))
    for name, pattern in phrases.items()
]
_MONTH = "|".join(rf"{month}|{month[:3]}t?" for month in _MONTHS)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATE = regex.compile(
    rf"(?i)\b(?:(?P<month>{_MONTH})\.? {_DAY}(?!%|:\d| ?[ap]m)"
    rf"|(?<![\p{{Sc}}.,]){_DAY} (?:of )?(?P<month>{_MONTH})(?!\.? \d\d?\b(?![%:]| ?[ap]m)))\b"
)
_NUMERIC_DATE = regex.compile(r"(?<![\d.$£€])\d\d?/\d\d?(?:/\d+)?\b")


@lru_cache(maxsize=256)
def facts_in(line: str) -> tuple[Fact, ...]:
    codes = promo_codes(line)
    tags: dict[str, str] = {}

    def as_number(tag: str) -> str:
        # So that "up to {{ saving }}%" keeps its qualifier and its unit.
        number = str(10**10 + crc32(tag.encode()))
        tags[number] = tag
        return number

    text = plain_text(replace_templates(line, lambda code: render(code, as_number)))
    for code in codes:
        text = text.replace(code, " ")

    def with_tags(fact: Fact) -> Fact:
        said = regex.sub(r"\d{11}", lambda number: tags.get(number[0], number[0]), fact.said)
        return Fact(fact.key, said, fact.loose or said in tags.values())

    return (
        *(Fact(("code", code), code) for code in codes),
        # A rewrite may give the code without calling it one.
        *(Fact(("code", word), word, loose=True) for word in regex.findall(r"[\w-]{3,}", text)),
        *map(with_tags, _quantities(text)),
        *_phrases(text),
    )


def plain_text(text: str) -> str:
    """With single spaces, no emoji, and one spelling for each idiom."""
    text = " ".join(EMOJI.sub(" ", text).split())
    for idiom, plain in _IDIOMS:
        text = idiom.sub(plain, text)
    return text


def _quantities(text: str) -> Iterator[Fact]:
    for match in _QUANTITY.finditer(text):
        number = match["number"].lower()
        value = _value(_NUMBER_WORDS.get(number, number), (match["scale"] or "").strip().lower())
        unit = _unit(match)
        said = match[0].rstrip(".")
        yield Fact(
            ("amount", unit, value), said, loose=not unit and number in {"one", "half", "zero"}
        )
        if match["clock"]:
            # "6-8pm" and "6pm to 8pm" are the same hours.
            yield Fact(("amount", "", value), said, loose=True)
            continue
        if clock := regex.match(r"(?i)(?: ?[-–] ?| to )[\d:]+ ?([ap])\.?m\b", text[match.end() :]):
            yield Fact(("amount", clock[1].lower() + "m", value), said, loose=True)
        before = text[max(0, match.start() - 40) : match.start()]
        for bound, pattern in _BOUNDS_BEFORE.items():
            if found := pattern.search(before):
                # "From" is no floor in "from 9 to 5", nor "over" a threshold in "over 3 months".
                loose = (bound in {"from", "over"} and not unit) or found[1].lower() == "spend"
                loose |= bound == "from" and _is_old_price(before, text[match.end() :])
                yield Fact(("bound", bound, value), f"{found[1].lower()} {said}", loose)
        for bound, pattern in _BOUNDS_AFTER.items():
            if found := pattern.match(text, match.end()):
                yield Fact(("bound", bound, value), said + found[0], not unit or "up" in found[0])
        if _AND_UP.match(text, match.end()):
            yield Fact(("bound", "from", value), said, loose=True)
    for word in regex.findall(r"\w+", text.lower()):
        if word in _LOOSE_NUMBER_WORDS:
            yield Fact(("amount", "", _LOOSE_NUMBER_WORDS[word]), word, loose=True)


def _is_old_price(before: str, after: str) -> bool:
    return bool(
        regex.search(r"(?i)\b(?:down|up|reduced|cut) from $", before)
        or regex.match(r" to \p{Sc}?\d", after)
    )


def _value(number: str, scale: str) -> str:
    plain = regex.sub(r",(?=\d{3}\b)|[.:]00$", "", number)
    if scale and regex.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", plain):
        return f"{float(plain) * {'k': 1e3, 'm': 1e6, 'b': 1e9}[scale[0]]:.0f}"
    return plain


def _unit(match: regex.Match[str]) -> str:
    if match["percent"]:
        return "%"
    if match["clock"]:
        return match["clock"].lower() + "m"
    names = (name.lower().rstrip(".") for name in match.captures("currency"))
    units = (_CURRENCY_WORDS.get(n) or _CURRENCY_WORDS.get(n.removesuffix("s"), n) for n in names)
    return " ".join(dict.fromkeys(units))


def _phrases(text: str) -> Iterator[Fact]:
    for name, pattern, loose in _PHRASE_PATTERNS:
        if found := pattern.search(text):
            yield Fact(("phrase", name), found[0], loose)
    for date in _DATE.finditer(text):
        yield Fact(("date", date["month"].lower()[:3], date["day"].lstrip("0")), date[0])
    for date in _NUMERIC_DATE.finditer(text):
        yield Fact(("date", date[0]), date[0])
