"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "key_check",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("sealed_probe", LargeBinary, nullable=False),
    )
    op.create_table(
        "revisions",
        Column("topic", Text, primary_key=True),
        Column("revision", BigInteger, nullable=False),
    )
    op.create_table(
        "authority",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("sealed_key", LargeBinary, nullable=False),
        Column("chain", LargeBinary, nullable=False),
        Column("chain_at", BigInteger, nullable=False),
        Column("own_list", LargeBinary, nullable=False),
        Column("parent_lists", LargeBinary, nullable=False),
        Column("list_number", BigInteger, nullable=False),
        Column("list_at", BigInteger, nullable=False),
    )
    op.create_table(
        "server_names",
        Column("name", Text, primary_key=True),
    )
    op.create_table(
        "signing_requests",
        Column("name", Text, primary_key=True),
        Column("requested_at", Double, nullable=False),
        Column("sealed_pem", LargeBinary, nullable=False),
    )
    op.create_table(
        "certificates",
        Column("serial", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("issued_at", Double, nullable=False),
        Column("expires_at", Double, nullable=False),
        Column("pem", LargeBinary),
    )
    op.create_index("ix_certificates_name", "certificates", ["name"])
    op.create_table(
        "revocations",
        Column("serial", Text, primary_key=True),
        Column("revoked_at", Double, nullable=False),
        Column("expires_at", Double),
    )
    op.create_table(
        "enrolment_tokens",
        Column("digest", Text, primary_key=True),
        Column("name", Text),
        Column("role", Text),
        Column("replaces", Boolean, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "operators",
        Column("name", Text, primary_key=True),
        Column("role", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("expires_at", Double),
    )
    op.create_table(
        "node_groups",
        Column("name", Text, primary_key=True),
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_table(
        "protections",
        Column("environment", Text, primary_key=True),
        Column("sealed_policy", LargeBinary, nullable=False),
    )
    op.create_table(
        "freezes",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("operator", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("since", Double, nullable=False),
    )
    op.create_table(
        "rollouts",
        Column("id", Text, primary_key=True),
        Column("number", BigInteger, nullable=False),
        Column("environment", Text, nullable=False),
        Column("commit_id", Text, nullable=False),
        Column("head", Text),
        Column("state", Text, nullable=False),
        Column("needs_approval", Boolean, nullable=False),
        Column("progress", Text, nullable=False),
        Column("started_by", Text, nullable=False),
        Column("started_at", Double, nullable=False),
        Column("ended_at", Double),
        Column("revision", BigInteger, nullable=False),
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_index("ix_rollouts_number", "rollouts", ["number"])
    op.create_index("ix_rollouts_state", "rollouts", ["state"])
    op.create_table(
        "nodes",
        Column("name", Text, primary_key=True),
        Column("deactivated_at", Double),
        Column("facts_at", Double),
        Column("catalog_at", Double),
        Column("catalog_digest", Text),
        Column("environment", Text),
        Column("code_id", Text),
        Column("report_id", Text),
        Column("report_at", Double),
        Column("report_is_clean", Boolean),
    )
    op.create_table(
        "facts",
        Column("node", Text, primary_key=True),
        Column("trusted", LargeBinary, nullable=False),
        Column("document", LargeBinary, nullable=False),
    )
    op.create_table(
        "fact_values",
        Column("name", Text, primary_key=True),
        Column("node", Text, primary_key=True),
        Column("document", LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "fact_marks",
        Column("node", Text, primary_key=True),
        Column("facts_at", Double, nullable=False),
        Column("digests", LargeBinary, nullable=False),
    )
    op.create_index("ix_fact_marks_node_facts_at", "fact_marks", ["node", "facts_at"])
    op.create_table(
        "census",
        Column("minute", Integer, primary_key=True, autoincrement=False),
        Column("compliant", Integer, nullable=False),
        Column("corrected", Integer, nullable=False),
        Column("failed", Integer, nullable=False),
        Column("silent", Integer, nullable=False),
        Column("paused", Integer, nullable=False),
    )
    op.create_table(
        "console_sessions",
        Column("digest", Text, primary_key=True),
        Column("is_link", Boolean, nullable=False),
        Column("operator", Text, nullable=False),
        Column("role", Text, nullable=False),
        Column("credential", Text),
        Column("idle_until", Double, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "catalogs",
        Column("node", Text, primary_key=True),
        Column("has_secrets", Boolean, nullable=False),
        Column("sealed_outline", LargeBinary, nullable=False),
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_table(
        "exports",
        Column("node", Text, primary_key=True),
        Column("type", Text, primary_key=True),
        Column("trial", Text, primary_key=True),
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_index("ix_exports_type", "exports", ["type"])
    op.create_table(
        "reports",
        Column("id", Text, primary_key=True),
        Column("node", Text, nullable=False),
        Column("started_at", Double, nullable=False),
        Column("received_at", Double, nullable=False),
        Column("transaction_uuid", Text, nullable=False),
        Column("environment", Text, nullable=False),
        Column("configuration_version", Text),
        Column("code_id", Text),
        Column("status", Text, nullable=False),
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
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_index("ix_reports_node_started_at", "reports", ["node", "started_at"])
    drifted = text("drifted > 0")
    op.create_index(
        "ix_reports_drift", "reports", ["started_at"], sqlite_where=drifted, postgresql_where=drifted
    )
    op.create_index("ix_reports_received_at", "reports", ["received_at"])
    op.create_index("ix_reports_started_at", "reports", ["started_at"])
    op.create_table(
        "deployments",
        Column("environment", Text, primary_key=True),
        Column("branch", Text, nullable=False),
        Column("commit_id", Text, nullable=False),
        Column("deployed_at", Double, nullable=False),
    )
    op.create_table(
        "presence",
        Column("node", Text, primary_key=True),
        Column("since", Double, nullable=False),
        Column("until", Double, nullable=False),
        Column("document", LargeBinary, nullable=False),
    )
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        Column("operator", Text, nullable=False),
        Column("summary", Text, nullable=False),
        Column("started_at", Double, nullable=False),
        Column("ended_at", Double),
        Column("stopped", Text),
        Column("revision", BigInteger, nullable=False),
        Column("sealed_plan", LargeBinary, nullable=False),
    )
    op.create_table(
        "job_turns",
        Column("job", Text, primary_key=True),
        Column("node", Text, primary_key=True),
        Column("batch", Integer, nullable=False),
        Column("state", Text, nullable=False),
        Column("step", Integer, nullable=False),
        Column("runner", Text),
        Column("claim", Text),
        Column("due_at", Double),
        Column("patience", Double),
        Column("revision", BigInteger, nullable=False),
        Column("sealed_results", LargeBinary),
    )
    op.create_index("ix_job_turns_state_runner", "job_turns", ["state", "runner"])
    op.create_table(
        "footprints",
        Column("node", Text, primary_key=True),
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_table(
        "plan_parcels",
        Column("plan", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("sealed_document", LargeBinary, nullable=False),
    )
    op.create_table(
        "plans",
        Column("id", Text, primary_key=True),
        Column("operator", Text, nullable=False),
        Column("environment", Text, nullable=False),
        Column("before_name", Text, nullable=False),
        Column("before_commit", Text),
        Column("after_name", Text, nullable=False),
        Column("after_commit", Text),
        Column("started_at", Double, nullable=False),
        Column("heard_at", Double, nullable=False),
        Column("ended_at", Double),
        Column("error", Text),
        Column("done", Integer, nullable=False),
        Column("total", Integer, nullable=False),
        Column("counts", LargeBinary),
        Column("sealed_document", LargeBinary),
    )
    op.create_table(
        "audit",
        Column("id", Text, primary_key=True),
        Column("at", Double, nullable=False),
        Column("operator", Text, nullable=False),
        Column("action", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("detail", Text, nullable=False),
    )
    op.create_index("ix_audit_at", "audit", ["at"])
    op.create_table(
        "chef_nodes",
        Column("node", Text, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("document", LargeBinary, nullable=False),
    )
    op.create_table(
        "bucket",
        Column("node", Text, primary_key=True),
        Column("checksum", Text, primary_key=True),
        Column("sealed_content", LargeBinary, nullable=False),
    )
