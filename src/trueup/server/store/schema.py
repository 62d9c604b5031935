"""The tables as they are today. `migrations/` gets a database here, and a test holds the two equal.

Times are seconds since 1970. No key comes from a sequence, so rows can be copied between databases as they
are. Documents are gzipped JSON, because JSONB reorders keys and rejects NUL; `sealed_*` ones are encrypted.
"""

from __future__ import annotations

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

REVISION = "0001"
DRIFTED = text("drifted > 0")  # spelled out, so that queries match the partial index


class PlainText(TypeDecorator[str]):
    """Text from outside, with what a database would choke on spelled out."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


metadata = MetaData()

# One row, which proves that a server holds the key that the other rows were sealed with.
key_check = Table(
    "key_check",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("sealed_probe", LargeBinary, nullable=False),
)

# A counter for each thing that servers keep in memory. It grows in the transaction that changes the thing.
revisions = Table(
    "revisions",
    metadata,
    Column("topic", PlainText, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

authority = Table(
    "authority",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("sealed_key", LargeBinary, nullable=False),
    Column("chain", LargeBinary, nullable=False),
    Column("chain_at", BigInteger, nullable=False),
    Column("own_list", LargeBinary, nullable=False),
    Column("parent_lists", LargeBinary, nullable=False),
    Column("list_number", BigInteger, nullable=False),
    Column("list_at", BigInteger, nullable=False),
)

# Every name that any of the fleet's servers has had. No node may have one.
server_names = Table("server_names", metadata, Column("name", PlainText, primary_key=True))

signing_requests = Table(
    "signing_requests",
    metadata,
    Column("name", PlainText, primary_key=True),
    Column("requested_at", Double, nullable=False),
    Column("sealed_pem", LargeBinary, nullable=False),  # it may hold a challenge password
)

certificates = Table(
    "certificates",
    metadata,
    Column("serial", PlainText, primary_key=True),
    Column("name", PlainText, nullable=False, index=True),
    Column("issued_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("pem", LargeBinary),  # null for one known only from an imported inventory
)

revocations = Table(
    "revocations",
    metadata,
    Column("serial", PlainText, primary_key=True),
    Column("revoked_at", Double, nullable=False),
    Column("expires_at", Double),
)

enrolment_tokens = Table(
    "enrolment_tokens",
    metadata,
    Column("digest", PlainText, primary_key=True),
    Column("name", PlainText),
    Column("role", PlainText),
    Column("replaces", Boolean, nullable=False),
    Column("expires_at", Double, nullable=False),
)

operators = Table(
    "operators",
    metadata,
    Column("name", PlainText, primary_key=True),
    Column("role", PlainText, nullable=False),
    Column("digest", PlainText, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
)

console_sessions = Table(
    "console_sessions",
    metadata,
    Column("digest", PlainText, primary_key=True),
    Column("is_link", Boolean, nullable=False),
    Column("operator", PlainText, nullable=False),
    Column("role", PlainText, nullable=False),
    Column("credential", PlainText),
    Column("idle_until", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

node_groups = Table(
    "node_groups",
    metadata,
    Column("name", PlainText, primary_key=True),
    Column("sealed_document", LargeBinary, nullable=False),
)

deployments = Table(
    "deployments",
    metadata,
    Column("environment", PlainText, primary_key=True),
    Column("branch", PlainText, nullable=False),
    Column("commit_id", PlainText, nullable=False),
    Column("deployed_at", Double, nullable=False),
)

protections = Table(
    "protections",
    metadata,
    Column("environment", PlainText, primary_key=True),
    Column("sealed_policy", LargeBinary, nullable=False),
)

# One row while the fleet is frozen.
freezes = Table(
    "freezes",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("operator", PlainText, nullable=False),
    Column("reason", PlainText, nullable=False),
    Column("since", Double, nullable=False),
)

rollouts = Table(
    "rollouts",
    metadata,
    Column("id", PlainText, primary_key=True),
    Column("number", BigInteger, nullable=False, index=True),  # their order, whatever the servers' clocks say
    Column("environment", PlainText, nullable=False),
    Column("commit_id", PlainText, nullable=False),
    Column("head", PlainText),
    Column("state", PlainText, nullable=False, index=True),
    Column("needs_approval", Boolean, nullable=False),
    Column("progress", PlainText, nullable=False),
    Column("started_by", PlainText, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("revision", BigInteger, nullable=False),
    Column("sealed_document", LargeBinary, nullable=False),
)

nodes = Table(
    "nodes",
    metadata,
    Column("name", PlainText, primary_key=True),
    Column("deactivated_at", Double),
    Column("facts_at", Double),
    Column("catalog_at", Double),
    Column("catalog_digest", PlainText),
    Column("environment", PlainText),
    Column("code_id", PlainText),
    Column("report_id", PlainText),
    Column("report_at", Double),
    Column("report_is_clean", Boolean),  # so that counting the fleet reads few reports
)

presence = Table(
    "presence",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("since", Double, nullable=False),
    Column("until", Double, nullable=False),
    Column("document", LargeBinary, nullable=False),  # plain JSON
)

facts = Table(
    "facts",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("trusted", LargeBinary, nullable=False),  # plain JSON
    Column("document", LargeBinary, nullable=False),
)

# `facts` once more, for searching: see fact_index.py.
fact_values = Table(
    "fact_values",
    metadata,
    Column("name", PlainText, primary_key=True),  # such as facts.os or facts.networking.ip
    Column("node", PlainText, primary_key=True),
    Column("document", LargeBinary, nullable=False),  # plain JSON
    sqlite_with_rowid=False,  # so that the values of one fact lie together
)

fact_marks = Table(
    "fact_marks",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("facts_at", Double, nullable=False),  # of the facts that `fact_values` has
    Column("digests", LargeBinary, nullable=False),  # of each value, by name
    Index("ix_fact_marks_node_facts_at", "node", "facts_at"),
)

census = Table(
    "census",
    metadata,
    Column("minute", Integer, primary_key=True, autoincrement=False),  # since 1970
    Column("compliant", Integer, nullable=False),
    Column("corrected", Integer, nullable=False),
    Column("failed", Integer, nullable=False),
    Column("silent", Integer, nullable=False),
    Column("paused", Integer, nullable=False),
)

catalogs = Table(
    "catalogs",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("has_secrets", Boolean, nullable=False),
    Column("sealed_outline", LargeBinary, nullable=False),  # [type, title] of each resource
    Column("sealed_document", LargeBinary, nullable=False),
)

exports = Table(
    "exports",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("type", PlainText, primary_key=True, index=True),
    Column("trial", PlainText, primary_key=True),  # empty, unless they come from a commit that is not live
    Column("sealed_document", LargeBinary, nullable=False),
)

reports = Table(
    "reports",
    metadata,
    Column("id", PlainText, primary_key=True),
    Column("node", PlainText, nullable=False),
    Column("started_at", Double, nullable=False, index=True),
    Column("received_at", Double, nullable=False, index=True),
    Column("transaction_uuid", PlainText, nullable=False),
    Column("environment", PlainText, nullable=False),
    Column("configuration_version", PlainText),
    Column("code_id", PlainText),
    Column("status", PlainText, nullable=False),
    Column("noop", Boolean, nullable=False),
    Column("cached_catalog", Boolean, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("resources", Integer, nullable=False),
    Column("changed", Integer, nullable=False),
    Column("corrected", Integer, nullable=False),
    Column("pending", Integer, nullable=False),
    Column("failed", Integer, nullable=False),
    Column("drifted", Integer, nullable=False),
    Column("partial", Boolean, nullable=False),
    Column("sealed_document", LargeBinary, nullable=False),  # last, so that SQLite lists without reading it
    Index("ix_reports_node_started_at", "node", "started_at"),
    Index("ix_reports_drift", "started_at", sqlite_where=DRIFTED, postgresql_where=DRIFTED),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", PlainText, primary_key=True),
    Column("operator", PlainText, nullable=False),
    Column("summary", PlainText, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("stopped", PlainText),
    Column("revision", BigInteger, nullable=False),
    Column("sealed_plan", LargeBinary, nullable=False),
)

job_turns = Table(
    "job_turns",
    metadata,
    Column("job", PlainText, primary_key=True),
    Column("node", PlainText, primary_key=True),
    Column("batch", Integer, nullable=False),
    Column("state", PlainText, nullable=False),
    Column("step", Integer, nullable=False),
    Column("runner", PlainText),  # the node whose agent takes that step
    Column("claim", PlainText),
    Column("due_at", Double),  # when the runner should have asked for the step, or have finished it
    Column("patience", Double),  # how much later it may be
    Column("revision", BigInteger, nullable=False),
    Column("sealed_results", LargeBinary),
    Index("ix_job_turns_state_runner", "state", "runner"),
)

footprints = Table(
    "footprints",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("sealed_document", LargeBinary, nullable=False),
)

# What agents fetch for a plan's noop runs, for as long as those last.
plan_parcels = Table(
    "plan_parcels",
    metadata,
    Column("plan", PlainText, primary_key=True),
    Column("name", PlainText, primary_key=True),  # a node's, or that of a part which nodes share
    Column("sealed_document", LargeBinary, nullable=False),
)

plans = Table(
    "plans",
    metadata,
    Column("id", PlainText, primary_key=True),
    Column("operator", PlainText, nullable=False),
    Column("environment", PlainText, nullable=False),
    Column("before_name", PlainText, nullable=False),
    Column("before_commit", PlainText),
    Column("after_name", PlainText, nullable=False),
    Column("after_commit", PlainText),
    Column("started_at", Double, nullable=False),
    Column("heard_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("error", PlainText),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("counts", LargeBinary),  # plain JSON
    Column("sealed_document", LargeBinary),
)

audit = Table(
    "audit",
    metadata,
    Column("id", PlainText, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("operator", PlainText, nullable=False),
    Column("action", PlainText, nullable=False),
    Column("subject", PlainText, nullable=False),
    Column("detail", PlainText, nullable=False),
)

chef_nodes = Table(
    "chef_nodes",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("digest", PlainText, nullable=False),
    Column("document", LargeBinary, nullable=False),
)

bucket = Table(
    "bucket",
    metadata,
    Column("node", PlainText, primary_key=True),
    Column("checksum", PlainText, primary_key=True),
    Column("sealed_content", LargeBinary, nullable=False),
)
