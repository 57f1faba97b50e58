"""The file formats that hold a history."""

from data.importing.tables import Layout

_SENT_AT = ("sent_at", "created_at", "send_time", "send_date", "date")
_EMOTIONS = ("emotions", "emotion")

HISTORY = Layout(
    "history",
    required={
        "campaign_id": ("campaign_id", "campaignid", "campaign"),
        "subject": ("subject", "subject_line"),
        "recipients": ("recipients",),
        "clicks": ("unique_clicks", "clicks"),
    },
    optional={
        "sent_at": (*_SENT_AT, "sentat"),
        "opens": ("unique_opens", "opens"),
        "conversions": ("conversions",),
        "revenue": ("revenue",),
        "unsubscribes": ("unsubscribes",),
        "complaints": ("complaints", "spam_complaints"),
        "emotions": _EMOTIONS,
    },
)
OUTCOMES = Layout(
    "outcomes",
    required={"test_id": ("test_id", "testid"), "loser": ("loser",), "winner": ("winner",)},
    optional={"sent_at": _SENT_AT, "emotions": _EMOTIONS},
)
UPWORTHY = Layout(
    "upworthy",
    required={
        "clickability_test_id": ("clickability_test_id",),
        "eyecatcher_id": ("eyecatcher_id",),
        "headline": ("headline",),
        "impressions": ("impressions",),
        "clicks": ("clicks",),
    },
    optional={"created_at": ("created_at",)},
)
LAYOUTS = (HISTORY, OUTCOMES, UPWORTHY)
