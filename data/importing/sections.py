"""Mailchimp's A/B report: labels and values in blocks, one block a combination."""

import regex

from data.errors import InputError
from data.importing.layouts import MAILCHIMP
from data.importing.tables import SEPARATORS, Table, numbered_rows

_COMBINATION = regex.compile(r"(?imw)^\W{0,2}combination\s\d+\sstats\b")


def is_sectioned(text: str) -> bool:
    return bool(_COMBINATION.search(text[:100_000]))


def sectioned_table(text: str) -> Table:
    """One row a combination. Every other block, the winner's later send included, is skipped."""
    labelled = regex.search(rf"""(?imw)^"?subject line:?"? *([{SEPARATORS}])""", text)
    if not labelled:
        raise InputError("looks like a Mailchimp A/B report but has no Subject Line")
    opening: dict[str, str] = {}
    blocks: list[tuple[int, dict[str, str]]] = []
    block, heading_is_known = opening, True
    for number, (first, *rest) in numbered_rows(text, labelled[1]):
        label = first.strip().lower()
        value, *more = [cell.strip() for cell in rest if cell.strip()] or [""]
        if more and label.endswith(":"):
            raise InputError(f"row {number} has more than a label and its value")
        if _COMBINATION.match(label):
            title = opening.get("title", "")
            sent = opening.get("delivery date/time", "")
            block = {"title": title, "sent_at": sent}
            blocks.append((number, block))
            heading_is_known = True
        elif label == "campaign report":
            block = opening = {}
        elif value or label.endswith(":"):
            name = label.removesuffix(":")
            if name == "subject line" and (name in block or not heading_is_known):
                raise InputError(f"row {number} has a subject outside any combination's block")
            is_own_time = name == "delivery date/time" and block is not opening
            block["sent_at" if is_own_time else name] = value
        else:
            heading_is_known = "winn" in label
            block = {} if blocks else opening
    header = list(dict.fromkeys(label for _, each in blocks for label in each))[:200]
    columns = MAILCHIMP.locate(header)
    if missing := MAILCHIMP.missing(columns):
        raise InputError(f"looks like a Mailchimp A/B report but lacks {', '.join(missing)}")
    rows = [(number, [each.get(label, "") for label in header]) for number, each in blocks]
    return Table(MAILCHIMP, header, columns, rows)
