"""Arms that also differ in sender or content are no subject test."""

from collections import defaultdict
from hashlib import sha256

from data.records import MAX_ID_CHARACTERS, Variant

CONFOUNDED = "no other subject went out with the same sender and content"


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
