"""The tables as they are today. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Double,
    Integer,
    MetaData,
    String,
    Table,
    Text,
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
    Column("clicks", BigInteger, nullable=False),
    Column("sent_at", DateTime),
    Column("opens", BigInteger),
    Column("conversions", BigInteger),
    Column("revenue", Double),
    Column("unsubscribes", BigInteger),
    Column("complaints", BigInteger),
    Column("emotions", Text, nullable=False),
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
)

# A brand's latest row names the version that it serves; a null version is the starter.
promotions = Table(
    "promotions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("brand", String(64), nullable=False, index=True),
    Column("version", String(64)),
    Column("created_at", DateTime, nullable=False),
)
