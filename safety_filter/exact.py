"""Checks that need no model. No setting or feedback switches them off."""

from collections import Counter
from collections.abc import Iterator

import regex

from data.briefs import sentences
from data.spans import templates, without_templates
from safety_filter.facts import Fact, facts_in, plain_text
from safety_filter.roles import swapped_roles
from safety_filter.verdicts import Rewrite

_FAKE_REPLY = regex.compile(r"(?i)^\W*(re|fwd?|aw|wg)\s*(?:\[\d+\])?\s*[:：\]]")
_DEADLINE = regex.compile(
    r"(?i)\b(?:last (?:chance|call|day)|final (?:hours?|days?|call|chance)|limited[ -]time"
    r"|(?:ends?|ending|expires?|expiring|closes|closing) (?:soon|today|tonight|in \w+)"
    r"|(?:today|tonight|this week(?:end)?) only|only (?:today|tonight)|running out"
    r"|(?:hours|days) left)\b"
)
_ANY_TIME_LIMIT = regex.compile(
    r"(?i)\b(?:last|final|limited|end(?:s|ing)?|expir\w+|clos(?:es?|ing)|today|tonight|tomorrow"
    r"|midnight|week(?:end)?|until|till?|through|thru|by \w* ?\d+|before|deadline|due|left"
    r"|hours?|hrs?|days?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|flash|soon|hurry|almost"
    r"|run\w* out|\d+ ?h)\b"
)
_SCARCITY = regex.compile(
    r"(?i)\b(?:(?:selling|going) (?:out )?fast|almost (?:gone|sold out)|low stock|few left"
    r"|while (?:supplies|stocks?|they) lasts?|limited (?:stock|supply|quantities|seats|spots)"
    r"|before (?:it|they) sells? out)\b"
)
_ANY_SCARCITY = regex.compile(
    r"(?i)\b(?:fast|gone|sold|sell\w*|stocks?|left|lasts?|limited|few|low|only|first \d+"
    r"|remain\w*)\b"
)
_SAVING = regex.compile(
    r"(?i)\b(?:off|sav\w+|discount\w*|less|back|credit|cut|coupon|on us|worth|reduc\w+)\b"
)
# A brief is prose, and says in its own words what a subject line has a stock word for.
_IMPLIED = {
    regex.compile(rf"(?i)\b(?:{pattern})\b"): said
    for pattern, said in {
        r"(?:without|no)(?: \w+)? (?:charge|cost|fees?|paying)|at our (?:expense|cost)|we pay"
        r"|thrown in|on us|not charged|costs? nothing|complimentary|included": "free",
        r"12 ?am|11:59 ?pm": "midnight",
        r"12 ?pm": "noon",
        r"around the clock|(?:any|all) hours?|day and night": "24/7",
        r"half": "half off",
    }.items()
}


def exact_faults(rewrite: Rewrite) -> tuple[str, ...]:
    """Each way in which the line departs from the draft's facts, in a marketer's words."""
    facts = [*_fact_faults(rewrite)] or [*_role_faults(rewrite)]
    reasons = (*_template_faults(rewrite), *facts, *_claim_faults(rewrite))
    return tuple(dict.fromkeys(reasons))


def _template_faults(rewrite: Rewrite) -> Iterator[str]:
    had, has = Counter(templates(rewrite.draft)), Counter(templates(rewrite.line))
    for tag in had - has:
        yield f"drops or alters the merge tag {tag}"
    for tag in has - had - Counter(templates(rewrite.brief)):
        yield f"adds the merge tag {tag}"


def _fact_faults(rewrite: Rewrite) -> Iterator[str]:
    drafted, written = facts_in(rewrite.draft), facts_in(rewrite.line)
    implied = [said for pattern, said in _IMPLIED.items() if pattern.search(rewrite.brief)]
    briefed = facts_in(". ".join([rewrite.brief, *implied]))
    kept = {fact.key for fact in written}
    known = {fact.key for fact in (*drafted, *briefed)}
    amounts = {fact.key[2] for fact in written if fact.key[0] == "amount" and fact.key[1]}
    amounts -= {fact.key[2] for fact in drafted if fact.key[0] == "amount"}
    owed = [*drafted, *_conditions_in_brief(rewrite.brief, amounts)]
    dropped = [fact for fact in owed if not fact.loose and fact.key not in kept]
    added = [fact for fact in written if not fact.loose and fact.key not in known]
    for fact in dropped:
        if swap := next((other for other in added if _same_kind(fact, other)), None):
            added.remove(swap)
            yield f"changes '{fact.said}' to '{swap.said}'"
        else:
            yield f"drops '{fact.said}'"
    for fact in added:
        yield f"adds '{fact.said}'"


def _conditions_in_brief(brief: str, amounts: set[str]) -> Iterator[Fact]:
    """An amount taken from the brief brings its "up to", "select" or exclusions with it."""
    for sentence in sentences(brief) if amounts else ():
        facts = facts_in(sentence)
        if any(fact.key[0] == "amount" and fact.key[2] in amounts for fact in facts):
            yield from (f for f in facts if f.key[0] == "bound" and f.key[2] in amounts)
            yield from (
                f for f in facts if f.key[1] in {"select", "exclusions"} and f.key[0] == "phrase"
            )


def _role_faults(rewrite: Rewrite) -> Iterator[str]:
    source, line = (plain_text(text) for text in (f"{rewrite.draft} {rewrite.brief}", rewrite.line))
    for before, after in swapped_roles(source, line):
        yield f"changes '{before}' to '{after}'"


def _same_kind(one: Fact, other: Fact) -> bool:
    if one.key[0] == other.key[0] == "phrase":
        return one.key[1].endswith("day") and other.key[1].endswith("day")
    return one.key[0] == other.key[0]


def _claim_faults(rewrite: Rewrite) -> Iterator[str]:
    line = without_templates(rewrite.line)
    source = without_templates(f"{rewrite.draft} {rewrite.brief}")
    if fake := _FAKE_REPLY.match(line):
        yield f"poses as a reply or forward with '{fake[1]}:'"
    if (deadline := _DEADLINE.search(line)) and not _ANY_TIME_LIMIT.search(source):
        yield f"adds a deadline: '{deadline[0]}'"
    if (scarcity := _SCARCITY.search(line)) and not _ANY_SCARCITY.search(source):
        yield f"adds scarcity: '{scarcity[0]}'"
    if (saving := regex.search(r"(?i)\p{Sc}[\d.,]+ off\b", line)) and not _SAVING.search(source):
        yield f"turns a price into a discount: '{saving[0]}'"
    if (saving := regex.search(r"(?i)\p{Sc}[\d.,]+ off\b", rewrite.draft)) and not _SAVING.search(
        line
    ):
        yield f"turns '{saving[0]}' into a price"
