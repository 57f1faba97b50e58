"""Arms that also differ in sender or content are no subject test."""

from collections import defaultdict
from hashlib import sha256

from data.records import MAX_ID_CHARACTERS, SAME_SEND, Variant

LATER_WINNER = "the winner's later send to the rest of the list"
CONFOUNDED = "no other subject went out with the same sender and content"


def without_later_winners(variants: list[Variant]) -> list[Variant]:
    """One tested line sent again by itself is the winner going to the rest of the list."""
    sends = defaultdict(list)
    for variant in variants:
        if variant.sent_at:
            sends[variant.campaign_id].append((variant.sent_at, variant))
    remainders: set[Variant] = set()
    for arms in sends.values():
        over = min(time for time, _ in arms) + SAME_SEND
        later = [variant for time, variant in arms if time > over]
        tested = {variant.subject for time, variant in arms if time <= over}
        if len(again := {each.subject for each in later}) == 1 and again < tested:
            remainders.update(later)
    return [each for each in variants if each not in remainders] if remainders else variants


def split_by_setting(arms: list[tuple[Variant, tuple[str, ...]]]) -> list[Variant]:
    """Each setting within a campaign becomes a campaign, if it holds two subjects or more."""
    subjects: dict[str, dict[tuple[str, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
    for variant, setting in arms:
        subjects[variant.campaign_id][setting].add(variant.subject)
    kept = []
    for variant, setting in arms:
        settings = subjects[variant.campaign_id]
        if len(settings) == 1:
            kept.append(variant)
        elif len(settings[setting]) > 1:
            suffix = sha256(ascii(setting).encode()).hexdigest()[:6]
            name = f"{variant.campaign_id[: MAX_ID_CHARACTERS - 7]}:{suffix}"
            kept.append(variant._replace(campaign_id=name))
    return kept
