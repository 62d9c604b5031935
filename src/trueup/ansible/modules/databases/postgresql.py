"""Modules for PostgreSQL's databases, schemas and extensions."""

from __future__ import annotations

from trueup.ansible.modules.arguments import Int, Str, choice, default, flag, optional, required
from trueup.ansible.modules.databases.psql import InDatabase, UsesPsql, identifier, literal
from trueup.model.diagnostics import TrueupError


class PostgresqlDb(UsesPsql):
    """A database. It cannot be dumped, restored or renamed."""

    name = required(Str, "db")
    state = default(choice("absent", "present"), "present")
    owner = optional(Str)
    template = optional(Str)
    encoding = optional(Str)
    lc_collate = optional(Str)
    lc_ctype = optional(Str)
    conn_limit = optional(Str)
    comment = optional(Str)
    force = flag()
    maintenance_db = default(Str, "postgres")

    @property
    def database(self) -> str:
        return self.maintenance_db

    def run(self) -> None:
        self.result["db"] = self.name
        subject = f"DATABASE {identifier(self.name)}"
        source = f"FROM pg_database WHERE datname = {literal(self.name)}"
        encoding = f"encoding = pg_char_to_encoding({literal(self.encoding or '')})"
        found = self.ask(f"SELECT {encoding}, datcollate, datctype {source}")
        if self.state == "absent":
            if found:
                self.change(f"{self.name}: dropped", f"DROP {subject}" + " WITH (FORCE)" * self.force)
        elif found:
            self._require_same(*found[0])
            state = f"SELECT datdba, datconnlimit, shobj_description(oid, 'pg_database') {source}"
            self.settle(f"{self.name}: altered", state, *self._alterations(subject))
        else:
            options = (
                f"{name} {literal(self.values[name])}"
                for name in ("owner", "template", "encoding", "lc_collate", "lc_ctype")
                if self.values[name]
            )
            creation = " ".join(["CREATE", subject, *options])
            self.change(f"{self.name}: created", creation, *self._alterations(subject))

    def _require_same(self, same_encoding: str, collation: str, ctype: str) -> None:
        same = {
            "encoding": same_encoding == "t",
            "lc_collate": collation == self.lc_collate,
            "lc_ctype": ctype == self.lc_ctype,
        }
        for name, is_same in same.items():
            if self.values[name] and not is_same:
                raise TrueupError(f"{self.name} has another {name}, which cannot be changed")

    def _alterations(self, subject: str) -> list[str]:
        statements = [f"ALTER {subject} OWNER TO {identifier(self.owner)}"] if self.owner else []
        if self.conn_limit:
            statements.append(f"ALTER {subject} CONNECTION LIMIT {Int.parse(self.conn_limit)}")
        if self.comment is not None:
            statements.append(f"COMMENT ON {subject} IS {literal(self.comment)}")
        return statements


class PostgresqlSchema(InDatabase):
    """A schema of a database."""

    name = required(Str, "schema")
    state = default(choice("absent", "present"), "present")
    owner = optional(Str)
    cascade_drop = flag()

    def run(self) -> None:
        self.result["schema"], name = self.name, identifier(self.name)
        state = f"SELECT nspowner FROM pg_namespace WHERE nspname = {literal(self.name)}"
        if self.state == "absent":
            statements = [f"DROP SCHEMA IF EXISTS {name}" + " CASCADE" * self.cascade_drop]
        else:
            statements = [] if self.ask(state) else [f"CREATE SCHEMA {name}"]
            statements += [f"ALTER SCHEMA {name} OWNER TO {identifier(self.owner)}"] if self.owner else []
        self.settle(f"{self.name}: {self.state}", state, *statements)


class PostgresqlExt(InDatabase):
    """An extension in a database."""

    name = required(Str, "ext")
    state = default(choice("absent", "present"), "present")
    schema = optional(Str)
    version = optional(Str)
    cascade = flag()

    def run(self) -> None:
        subject, cascade = f"EXTENSION {identifier(self.name)}", " CASCADE" * self.cascade
        offer = self.ask(
            "SELECT installed_version, default_version FROM pg_available_extensions "
            f"WHERE name = {literal(self.name)}"
        )
        current, latest = offer[0] if offer else ("", "")
        wanted = latest if self.version == "latest" else self.version or current or latest
        if self.state == "absent":
            if current:
                self.change(f"{self.name}: dropped", f"DROP {subject}{cascade}")
        elif not offer:
            raise TrueupError(f"the server has no extension {self.name}")
        elif not current:
            schema = f" SCHEMA {identifier(self.schema)}" if self.schema else ""
            self.change(
                f"{self.name}: created", f"CREATE {subject}{schema} VERSION {literal(wanted)}{cascade}"
            )
        elif current != wanted:
            self.change(f"{self.name}: updated to {wanted}", f"ALTER {subject} UPDATE TO {literal(wanted)}")
