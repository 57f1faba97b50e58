"""What counts as a subject line, and how two lines compare."""

from typing import Annotated

import regex
from pydantic import AfterValidator

from data.errors import InputError
from data.spans import EMOJI, render, replace_templates

MAX_VISIBLE_CHARACTERS = 300
MAX_CHARACTERS = 5000
_TYPICAL_FILLING = "x" * 6

# Line breaks would end a mail header; bidirectional overrides disguise text.
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202A-\u202E\u2066-\u2069]")
SPELLED_WORD = regex.compile(r"(?<![\w/.'’])\p{L}[\p{L}'’]*(?![\w/])")
_WORD = regex.compile(r"[\p{L}\p{N}]+(?:'\p{L}+)?")


def visible_length(line: str) -> int:
    """Characters that a reader sees, taking a merge tag as six and an emoji as one."""
    shown = replace_templates(line, lambda code: render(code, lambda _: _TYPICAL_FILLING))
    return len(regex.findall(r"\X", shown))


def check_subject(line: str) -> str:
    """Return the line unchanged, or say why it cannot be a subject."""
    if len(line) > MAX_CHARACTERS:
        raise InputError(
            f"the subject is over {MAX_CHARACTERS:,} characters with its template code"
        )
    if not regex.search(r"[^\s\p{Cf}]", line):
        raise InputError("the subject is empty")
    if control := _CONTROL.search(line):
        raise InputError(f"the subject holds the control character U+{ord(control[0]):04X}")
    might_be_long = len(line) > MAX_VISIBLE_CHARACTERS // 2
    if might_be_long and visible_length(line) > MAX_VISIBLE_CHARACTERS:
        raise InputError(f"the subject is over {MAX_VISIBLE_CHARACTERS} visible characters")
    return line


def check_brief(brief: str) -> str:
    if len(brief) > MAX_CHARACTERS:
        raise InputError(f"the brief is over {MAX_CHARACTERS:,} characters")
    if control := _CONTROL.search(regex.sub(r"\s", " ", brief)):
        raise InputError(f"the brief holds the control character U+{ord(control[0]):04X}")
    return brief


Subject = Annotated[str, AfterValidator(check_subject)]
Brief = Annotated[str, AfterValidator(check_brief)]


def words(line: str) -> list[str]:
    """Lower-case words, without punctuation or emoji."""
    return _WORD.findall(EMOJI.sub(" ", line).lower().replace("’", "'"))


def wording(line: str) -> str:
    """Equal for lines that differ only in punctuation, letter case or emoji."""
    return " ".join(words(line))


def is_draft_with_hook(draft: str, line: str) -> bool:
    return f" {wording(draft)} " in f" {wording(line)} "


def is_shouted(text: str) -> bool:
    """Three words or more, and three quarters of them in capitals."""
    spelled = SPELLED_WORD.findall(text)
    return len(spelled) >= 3 and 4 * sum(map(str.isupper, spelled)) >= 3 * len(spelled)
