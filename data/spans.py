"""The parts of a line that must survive byte for byte: template code, promo codes, emoji."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import regex

Span = tuple[int, int]

TAG = regex.compile(
    r"""
      \*\|[^|]+\|\*                                       # Mailchimp
    | \{%.*?%\}                                           # Liquid and Django statements
    | \{\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}\}  # Braze nests braces
    | [$\#]?\{\w[\w.\ ]*(?:=[^{}]*|\|[^{}]*)?\}                  # Brevo, Mautic, Responsys
    | %%\[.*?\]%% | %%=.*?=%% | %%\w[\w\ .]*%%            # Salesforce
    | %[A-Za-z][\w-]*(?:\|[^%]*)?%                        # ActiveCampaign
    | <<\w[\w.\ ]*>> | \#\#\w+\#\#                        # Mail merges
    | \[\[[^\[\]]+\]\]                                    # Iterable feeds
    | \[[\w\ ]+,\s*fallback=[^\]]*\]                      # Campaign Monitor
    | \[(?i:(?:first|last|full|f|l)?[_\ ]?name|email)\]
    | (?<![\w-])-[A-Za-z]\w*(?:-name)?-(?![\w-])                    # SendGrid's older form
    """,
    regex.VERBOSE,
)
_STATEMENT = r"(?i)(?:\*\||\{%-?|\{\{[-~]?|%%\[)\s*"
_OPENS = regex.compile(
    _STATEMENT + r"(?:\#\w+|(?:if|ifnot|unless|case|for|with|range|interested|capture)\b)"
)
_CLOSES = regex.compile(
    _STATEMENT + r"(?:/\w+|end(?:if|unless|case|for|with|capture)?\b(?![.\w]))|%%\[.*\b(?i:endif)\b"
)
_BRANCHES = regex.compile(_STATEMENT + r"(?:else|elif|elsif|elseif)\b")

_PICTURE = (
    r"(?:[#*0-9]\uFE0F?\u20E3|(?![©®™](?!\uFE0F))[\p{Extended_Pictographic}\p{RI}★☆✓✦✧♡])"
    r"[\uFE0E\uFE0F\u200D\p{Emoji_Modifier}\U000E0020-\U000E007F]*"
)
EMOJI = regex.compile(f"(?:{_PICTURE})+")

_CODE = regex.compile(
    r"""
      (?<=\b(?i:code(?:\ is)?[:\ ]|(?:coupon|promo|voucher):)\ ?["'“‘]?)
      (?!(?:FOR|AND|INSIDE|ENDS|EXPIRES|NEEDED|REQUIRED)\b)
      (?:[A-Z0-9][A-Z0-9_-]+[A-Z0-9]|[A-Za-z]+\d\w*)\b
    | (?<=\b(?i:use|enter|with)\ code:?\ )[A-Z][a-z]{2,}\b
    | (?<=\b(?:[Uu]se|[Ee]nter)\ )[A-Z]{4,}(?=\ at\ checkout)
    | \b(?:[A-Z]{3,}\d+|\d+(?!(?:DAYS?|HRS?|MIN|PCS|PTS|MBPS)\b)[A-Z]{3,})(?:-?[A-Z0-9])*\b
    """,
    regex.VERBOSE,
)


@lru_cache(maxsize=1024)
def template_spans(text: str) -> tuple[Span, ...]:
    """Where template code stands. A conditional block, with all inside it, is one span."""
    spans: list[Span] = []
    opened: list[int] = []
    for tag in TAG.finditer(text):
        start = tag.start()
        opens, closes = _OPENS.match(tag[0]), _CLOSES.match(tag[0])
        if opens and not closes:
            opened.append(start)
        elif closes and not opens and opened:
            start = opened.pop()
            while spans and spans[-1][0] >= start:
                spans.pop()
        spans.append((start, tag.end()))
    return tuple(spans)


def templates(text: str) -> list[str]:
    return [text[start:end] for start, end in template_spans(text)]


def replace_templates(
    text: str, template: Callable[[str], str], prose: Callable[[str], str] = str
) -> str:
    """Map each piece of template code, and each stretch of prose between them."""
    return replace_spans(text, template_spans(text), template, prose)


def replace_spans(
    text: str, spans: Iterable[Span], inside: Callable[[str], str], outside: Callable[[str], str]
) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [outside(text[position:start]), inside(text[start:end])]
        position = end
    return "".join([*pieces, outside(text[position:])])


def render(template: str, fill: Callable[[str], str]) -> str:
    """What one reader sees of template code: each tag filled, each block's first branch."""
    pieces, position = [], 0
    skipping: list[bool] = []
    for tag in TAG.finditer(template):
        shown = not any(skipping)
        if shown:
            pieces.append(template[position : tag.start()])
        position = tag.end()
        opens, closes = _OPENS.match(tag[0]), _CLOSES.match(tag[0])
        if opens and not closes:
            skipping.append(False)
        elif closes and not opens and skipping:
            skipping.pop()
        elif _BRANCHES.match(tag[0]) and skipping:
            skipping[-1] = True
        elif shown:
            pieces.append(fill(tag[0]))
    return "".join([*pieces, template[position:]])


def split_greeting(text: str) -> tuple[str, str]:
    """An opening block with its own punctuation, such as an optional "Name, ", and the rest."""
    for start, end in template_spans(text)[:1]:
        if start == 0 and regex.search(r"[,:!–—-]\s*$", render(text[:end], lambda _: "x")):
            rest = text[end:].lstrip()
            return text[: len(text) - len(rest)], rest
    return "", text


def without_templates(text: str) -> str:
    return replace_templates(text, lambda _: " ")


def promo_codes(text: str) -> list[str]:
    return [match[0] for match in _CODE.finditer(without_templates(text))]
