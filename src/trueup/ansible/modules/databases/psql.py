"""What the modules for PostgreSQL share."""

from __future__ import annotations

from trueup.ansible.modules.arguments import Int, Secret, Str, default, needless, optional
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError

_PSQL = ("psql", "-XAqtw", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse", "--field-separator-zero")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class UsesPsql(Module):
    """The arguments that say how to reach the server."""

    login_user = default(Str, "postgres", "login")
    login_password = optional(Secret)
    login_host = optional(Str, "host")
    login_port = default(Int, 5432, "port")
    login_unix_socket = optional(Str, "unix_socket")
    ssl_mode = optional(Str)
    ca_cert = optional(Str, "ssl_rootcert")
    ssl_cert = optional(Str)
    ssl_key = optional(Str)
    session_role = optional(Str)
    trust_input = needless("Every name and value is quoted.")

    @property
    def database(self) -> str | None:
        """The one to connect to."""
        raise NotImplementedError

    def ask(self, *statements: str) -> list[list[str]]:
        """The rows of all their answers."""
        is_local = self.login_host in (None, "", "localhost")
        settings = {
            "PGHOST": (is_local and self.login_unix_socket) or self.login_host,
            "PGPORT": str(self.login_port),
            "PGUSER": self.login_user,
            "PGPASSWORD": self.login_password,
            "PGDATABASE": self.database,
            "PGSSLMODE": self.ssl_mode,
            "PGSSLROOTCERT": self.ca_cert,
            "PGSSLCERT": self.ssl_cert,
            "PGSSLKEY": self.ssl_key,
            "PGCLIENTENCODING": "UTF8",
        }
        self.task.variables.update((name, value) for name, value in settings.items() if value)
        role = [f"SET ROLE {identifier(self.session_role)}"] if self.session_role else []
        script = "".join(f"{statement};\n" for statement in (*role, *statements))
        if "\0" in script:
            raise TrueupError("PostgreSQL takes no NUL in a name or a value")
        done = self.task.run(*_PSQL, stdin=script.encode(), cwd="/")
        if not done.ok:
            raise TrueupError(done.stderr.strip())
        return [row.split("\0") for row in done.stdout.split("\n")[:-1]]

    def change(self, deed: str, *statements: str) -> None:
        self.task.perform(deed, lambda: self.ask(*statements))

    def settle(self, deed: str, query: str, *statements: str) -> None:
        """Runs the statements if a rehearsal, which is rolled back, alters what the query gives."""
        summary = f"SELECT md5(array(SELECT found::text FROM ({query}) found ORDER BY 1)::text)"
        before, after = self.ask("BEGIN", summary, *statements, summary, "ROLLBACK")
        if before != after:
            self.change(deed, "BEGIN", *statements, "COMMIT")


class InDatabase(UsesPsql):
    login_db = optional(Str, "db", "database")

    @property
    def database(self) -> str | None:
        return self.login_db
