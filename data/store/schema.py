"""The tables as they are today. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

# Lines are keyed by digest: PostgreSQL cannot index text as long as a subject may be.
variants = Table(
    "variants",
    metadata,
    Column("brand", String(64), primary_key=True),
    Column("campaign_id", String(200), primary_key=True),
    Column("digest", String(32), primary_key=True),
    Column("subject", Text, nullable=False),
    Column("recipients", BigInteger, nullable=False),
    Column("clicks", BigInteger),
    Column("sent_at", DateTime),
    Column("opens", BigInteger),
    Column("conversions", BigInteger),
    Column("revenue", Double),
    Column("unsubscribes", BigInteger),
    Column("complaints", BigInteger),
    Column("emotions", Text, nullable=False),
    Column("source", String(64)),
    Column("control", Boolean),
    Column("in_waves", Boolean),
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("brand", String(64), primary_key=True),
    Column("test_id", String(200), primary_key=True),
    Column("digest", String(32), primary_key=True),
    Column("loser", Text, nullable=False),
    Column("winner", Text, nullable=False),
    Column("sent_at", DateTime),
    Column("emotions", Text, nullable=False),
)

feedback = Table(
    "feedback",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("draft", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("brief", Text, nullable=False),
    Column("action", String(16), nullable=False),
    Column("edited", Text),
    Column("created_at", DateTime, nullable=False),
)

brand_rules = Table(
    "brand_rules",
    metadata,
    Column("brand", String(64), primary_key=True),
    Column("rules", JSON, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", String(16), nullable=False),
    Column("brands", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("revoked_at", DateTime),
)

model_versions = Table(
    "model_versions",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("manifest", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("pruned_at", DateTime),
)

# A brand's latest row that is not undone names the version that it serves; null is the starter.
promotions = Table(
    "promotions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("version", String(64)),
    Column("created_at", DateTime, nullable=False),
    Column("undone_at", DateTime),
)

# Workers share no disk, so a version's folder is kept here too.
model_files = Table(
    "model_files",
    metadata,
    Column("version", String(64), primary_key=True),
    Column("path", String(200), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

brand_learning = Table(
    "brand_learning",
    metadata,
    Column("brand", String(64), primary_key=True),
    Column("learning", JSON, nullable=False),
)

schedules = Table(
    "schedules",
    metadata,
    Column("brand", String(64), primary_key=True),
    Column("schedule", Text, nullable=False),
    Column("next_at", DateTime, nullable=False),
)

training_runs = Table(
    "training_runs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    # The brand again until the run ends, so that a second run cannot be inserted meanwhile.
    Column("active_for", String(64), unique=True),
    Column("trigger", String(16), nullable=False),
    Column("status", String(16), nullable=False),
    Column("tries", Integer, nullable=False),
    Column("owner", Text),
    Column("leased_until", DateTime),
    Column("data_hash", String(64)),
    Column("outcome", Text),
    Column("attempts", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("finished_at", DateTime),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("brand", String(64), nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("options", JSON, nullable=False),
    Column("total", Integer, nullable=False),
    Column("done", Integer, nullable=False),
    Column("errors", Integer, nullable=False),
    Column("callback_url", Text),
    Column("idempotency_key", String(64)),
    Column("request_digest", String(64), nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("worked_at", DateTime, nullable=False),
    Column("finished_at", DateTime),
    UniqueConstraint("brand", "idempotency_key"),
)

job_drafts = Table(
    "job_drafts",
    metadata,
    Column("job", String(32), ForeignKey("jobs.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("subject", JSON, nullable=False),
    # When a worker may take it; null once it has its answer or error.
    Column("free_at", DateTime),
    Column("tries", Integer, nullable=False),
    Column("answer", JSON(none_as_null=True)),
    Column("error", Text),
    Index("ix_job_drafts_waiting", "job", "free_at", "position"),
)

# The endpoint with no URL signs a brand's callbacks.
endpoints = Table(
    "endpoints",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("url", Text),
    Column("events", JSON, nullable=False),
    Column("secret", Text, nullable=False),
    Column("old_secret", Text),
    Column("rotated_at", DateTime),
    Column("disabled_at", DateTime),
    Column("created_at", DateTime, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("endpoint", String(32), ForeignKey("endpoints.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("receiver", String(300), nullable=False),
    Column("event", String(32), nullable=False),
    Column("payload", Text, nullable=False),
    Column("status", String(16), nullable=False),
    Column("failures", Integer, nullable=False),
    Column("next_at", DateTime, index=True),
    Column("log", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False),
)

senders = Table(
    "senders",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("token_digest", String(64), nullable=False),
    Column("created_at", DateTime, nullable=False),
)

receipts = Table(
    "receipts",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("answer", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False, index=True),
)

connectors = Table(
    "connectors",
    metadata,
    Column("brand", String(64), primary_key=True),
    Column("mailchimp_key", Text, nullable=False),
    Column("synced_at", DateTime),
)

plans = Table(
    "plans",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("plan", JSON, nullable=False),
    Column("created_at", DateTime, nullable=False),
)
