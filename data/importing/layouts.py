"""The file formats that hold a history."""

from dataclasses import replace

from data.importing.tables import Layout


def _spellings(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_SENT_AT = _spellings(
    "sent_at created_at send_time send_date date sentat sent_date date_sent sent_on send_date_time"
)
_EMOTIONS = ("emotions", "emotion")

# Delivered comes before sent, and unique people before a rate, and that before a total.
HISTORY = Layout(
    "history",
    required={
        "campaign_id": _spellings(
            """campaign_id campaignid campaign test_id experiment_id campaign_name test_name test
            experiment experiment_name title"""
        ),
        "subject": _spellings("subject subject_line subjectline email_subject"),
        "recipients": _spellings(
            """delivered successful_deliveries deliveries emails_delivered total_delivered
            total_emails_delivered recipients total_recipients sent emails_sent sends total_sent
            total_sends total_email_sends"""
        ),
    },
    optional={
        "clicks": _spellings(
            """unique_clicks clicks_unique unique_email_clicks recipients_who_clicked
            unique_clickers clickers clicks clicked unique_click_rate click_rate clicks_rate
            click_through_rate clickthrough_rate ctr click total_clicks"""
        ),
        "sent_at": _SENT_AT,
        "opens": _spellings(
            """unique_opens opens_unique unique_email_opens recipients_who_opened
            unique_email_opens_or_clicks opens opened unique_open_rate open_rate open total_opens"""
        ),
        "conversions": _spellings(
            "unique_conversions conversions unique_placed_order unique_purchases conversion_rate"
        ),
        "revenue": _spellings("revenue total_revenue total_sales placed_order_value"),
        "unsubscribes": _spellings(
            """unique_unsubscribes unsubscribes unsubscribed unsubs total_unsubs
            total_unsubscribes unsubscribe_rate"""
        ),
        "complaints": _spellings(
            """complaints spam_complaints abuse_complaints total_abuse_complaints total_complaints
            spam_reports spam_complaints_rate complaint_rate"""
        ),
        "emotions": _EMOTIONS,
        "source": ("source", "written_by"),
        "control": ("control", "is_control"),
        "in_waves": ("in_waves",),
        "sender": ("from_name", "sender_name", "sender", "from"),
        "sender_address": ("from_email", "sender_email", "from_address"),
        "content": ("content", "content_description", "creative"),
        "preheader": ("preview_text", "preheader"),
        "channel": ("campaign_channel", "channel"),
    },
    one_of=("clicks", "opens", "conversions", "revenue"),
)
BESIDE_THE_SUBJECT = ("sender", "sender_address", "content", "preheader")

KLAVIYO = replace(
    HISTORY,
    name="klaviyo",
    is_variation=True,
    required={
        **HISTORY.required,
        "variant": ("variant_name", "variant"),
        "weekday": ("send_weekday",),
    },
)
ITERABLE = replace(
    HISTORY,
    name="iterable",
    is_variation=True,
    required={**HISTORY.required, "experiment": ("experiment_id",), "template": ("template_id",)},
)
MAILCHIMP = replace(HISTORY, name="mailchimp")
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
LAYOUTS = (KLAVIYO, ITERABLE, HISTORY, OUTCOMES, UPWORTHY)
