"""Modules for the databases and users of MariaDB and MySQL."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile

from trueup.ansible.modules.arguments import (
    Bool,
    Dict,
    Int,
    Path,
    Raw,
    Secret,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.module import Module
from trueup.host.commands import Completed
from trueup.model.diagnostics import TrueupError, UnsupportedError

Grants = dict[str, set[str]]  # privileges, by what they are on
_BATCH = ("--batch", "--raw", "--binary-mode", "--skip-column-names", "--default-character-set=utf8mb4")
_GRANT_OPTION = "GRANT OPTION"
_SYNONYMS = {"ALL": "ALL PRIVILEGES", "GRANT": _GRANT_OPTION}


def _identifier(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _literal(text: str) -> str:
    """In hexadecimal, which means the same in every SQL mode."""
    return f"_utf8mb4 x'{text.encode().hex()}'"


class _UsesClient(Module):
    login_user = optional(Str)
    login_password = optional(Secret)
    login_host = default(Str, "localhost")
    login_port = default(Int, 3306)
    login_unix_socket = optional(Str)
    config_file = default(Path, "~/.my.cnf")
    connect_timeout = default(Int, 30)
    check_implicit_admin = flag()
    sql_log_bin = default(Bool, True)

    def ask(self, *statements: str) -> list[list[str]]:
        first = [] if self.sql_log_bin else ["SET sql_log_bin = 0"]
        script = "".join(f"{statement};\n" for statement in (*first, *statements))
        is_open = self.check_implicit_admin and self._send("SELECT 1;", "root", "").ok
        done = self._send(script, *(("root", "") if is_open else (self.login_user, self.login_password)))
        if not done.ok:
            raise TrueupError(done.stderr.strip().rpartition("\n")[2])  # before it, the statement is quoted
        return [row.split("\t") for row in done.stdout.split("\n")[:-1]]

    def change(self, deed: str, *statements: str) -> None:
        self.task.perform(deed, lambda: self.ask(*statements))

    def _send(self, script: str, user: str | None, password: str | None) -> Completed:
        """The login is in a private file, since other users can read a program's arguments."""
        login = {"user": user, "password": password, "socket": self.login_unix_socket}
        if not self.login_unix_socket and (self.login_host, self.login_port) != ("localhost", 3306):
            login.update(host=self.login_host, port=str(self.login_port), protocol="tcp")
        config = os.path.expanduser(self.config_file)
        lines = [f"!include {config}"] * os.path.isfile(config) + ["[client]"]
        for name, value in login.items():
            if value is not None:
                escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
                lines.append(f'{name}="{escaped}"')
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="trueup-") as file:
            print(*lines, sep="\n", file=file, flush=True)
            return self.task.run(
                "mariadb" if self.task.which("mariadb") else "mysql",
                f"--defaults-file={file.name}",
                *_BATCH,
                f"--connect-timeout={self.connect_timeout}",
                stdin=script.encode(),
            )


class MysqlDb(_UsesClient):
    """Databases. They cannot be dumped or imported."""

    name = required(Strings, "db")
    state = default(choice("absent", "present"), "present")
    encoding = optional(Str)
    collation = optional(Str)
    target = refused("run the database's own client in a command")

    def run(self) -> None:
        names = [name.strip() for name in self.name]
        self.result.update(db=" ".join(names), db_list=names)
        options = f" CHARACTER SET {_identifier(self.encoding)}" if self.encoding else ""
        options += f" COLLATE {_identifier(self.collation)}" if self.collation else ""
        existing = self.ask("SHOW DATABASES")
        for name in names:
            if self.state == "absent" and [name] in existing:
                self.change(f"{name}: dropped", f"DROP DATABASE {_identifier(name)}")
            elif self.state == "present" and [name] not in existing:
                self.change(f"{name}: created", f"CREATE DATABASE {_identifier(name)}{options}")


class MysqlUser(_UsesClient):
    """A user, with a native password and privileges on whole databases and tables."""

    name = required(Str, "user")
    host = default(Str, "localhost")
    host_all = flag()
    state = default(choice("absent", "present"), "present")
    password = optional(Secret)
    encrypted = flag()
    update_password = default(choice("always", "on_create"), "always")
    priv = optional(Raw)
    append_privs = flag()
    tls_requires = default(Dict, {})
    column_case_sensitive = needless("Privileges on columns are not supported.")

    def run(self) -> None:
        if self.tls_requires:
            raise UnsupportedError("'tls_requires' must be empty")
        self.result["user"], wanted = self.name, self._wanted()
        rows = self.ask(  # MySQL's own hashes may hold tabs and line feeds
            f"SELECT host, HEX(authentication_string) FROM mysql.user WHERE user = {_literal(self.name)}"
        )
        found = {host: stored for host, stored in rows if self.host_all or host == self.host.lower()}
        if self.state == "absent":
            for host in found:
                self.change(f"{self.name}@{host}: dropped", f"DROP USER {self._account(host)}")
        elif found:
            for host, stored in found.items():
                self._update(host, stored, wanted)
        elif self.host_all:
            raise TrueupError("'host_all' is only for a user who exists")
        else:
            account = self._account(self.host)
            grants = _granting(account, {}, wanted or {})
            self.change(f"{self.name}@{self.host}: created", f"CREATE USER {account}{self._login()}", *grants)

    def _account(self, host: str) -> str:
        return f"{_identifier(self.name)}@{_identifier(host)}"

    def _hash(self) -> str:
        if not self.encrypted:
            digest = hashlib.sha1(str(self.password).encode()).digest()
            return "*" + hashlib.sha1(digest).hexdigest().upper()
        if not re.fullmatch(r"\*[0-9A-Fa-f]{40}", str(self.password)):
            raise TrueupError("with 'encrypted', the password must be * and 40 hexadecimal digits")
        return str(self.password).upper()

    def _login(self) -> str:
        return f" IDENTIFIED WITH mysql_native_password AS '{self._hash()}'" if self.password else ""

    def _wanted(self) -> Grants | None:
        if self.priv is None:
            return None
        text = "/".join(map(":".join, self.priv.items())) if isinstance(self.priv, dict) else str(self.priv)
        wanted: Grants = {"*.*": set()}
        for part in text.split("/"):
            if (rule := re.fullmatch(r"\s*(\S+)\.([^\s.]+):([\w ,]+)\s*", part)) is None:
                raise UnsupportedError(f"{part!r} is not written DATABASE.TABLE:PRIVILEGE,PRIVILEGE")
            names = (name.strip("`") for name in rule.group(1, 2))
            place = ".".join(name if name == "*" else _identifier(name) for name in names)
            wanted[place] = _privileges(rule[3])
        return wanted

    def _grants(self, account: str) -> Grants:
        grants: Grants = {}
        for line, *_ in self.ask(f"SHOW GRANTS FOR {account}"):
            if (grant := re.match(r"GRANT (.+?) ON (.+?) TO ", line)) and grant[1] != "PROXY":
                held = grants.setdefault(grant[2], set())
                held |= _privileges(grant[1] + ",GRANT" * (f" WITH {_GRANT_OPTION}" in line))
        return grants

    def _update(self, host: str, stored: str, wanted: Grants | None) -> None:
        account, changed = self._account(host), self.task.changed
        grants = {} if wanted is None else self._grants(account)
        statements = _granting(account, grants, wanted or {})
        if wanted is not None and not self.append_privs:
            spared = grants if self.name == "root" else {}  # as in Ansible
            statements[:0] = _revoking(account, grants, {**spared, **wanted})
        if statements:
            self.change(f"{self.name}@{host}: privileges set", *statements)
            # The server has other names for some privileges.
            changed = changed or self.task.check or self._grants(account) != grants
        # This comes last, since it may be the password of our own login.
        if (
            self.password
            and self.update_password == "always"
            and stored.lower() != self._hash().encode().hex()
        ):
            self.change(f"{self.name}@{host}: password set", f"ALTER USER {account}{self._login()}")
            changed = True
        self.result["changed"] = changed


def _privileges(text: str) -> set[str]:
    words = (word.strip().upper() for word in re.split(r",(?![^(]*\))", text))
    return {_SYNONYMS.get(word, word) for word in words} - {"USAGE"}


def _granting(account: str, held: Grants, wanted: Grants) -> list[str]:
    missing = {place: names - held.get(place, set()) for place, names in wanted.items()}
    return [
        f"GRANT {', '.join(sorted(names - {_GRANT_OPTION})) or 'USAGE'} ON {place} TO {account}"
        + f" WITH {_GRANT_OPTION}" * (_GRANT_OPTION in names)
        for place, names in missing.items()
        if names
    ]


def _revoking(account: str, held: Grants, wanted: Grants) -> list[str]:
    statements = []
    for place, names in held.items():
        kept = wanted.get(place, set())
        surplus = (names & {_GRANT_OPTION} if "ALL PRIVILEGES" in kept else names) - kept
        statements += [f"REVOKE {name} ON {place} FROM {account}" for name in sorted(surplus)]
    return statements
