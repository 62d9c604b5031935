"""Modules for PostgreSQL's roles and what they may do."""

from __future__ import annotations

import base64
import hashlib
import hmac
import re

from trueup.ansible.modules.arguments import (
    Bool,
    Int,
    Secret,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
    required,
)
from trueup.ansible.modules.databases.psql import InDatabase, identifier, literal
from trueup.model.diagnostics import TrueupError

_FLAG = r"(NO)?(SUPERUSER|CREATEROLE|CREATEDB|INHERIT|LOGIN|REPLICATION|BYPASSRLS)"
# For each type of object, what shows who may use it.
_RIGHTS = {
    "database": "SELECT oid, unnest(datacl) FROM pg_database",
    "default_privs": "SELECT defaclrole, defaclnamespace, defaclobjtype, unnest(defaclacl)"
    " FROM pg_default_acl",
    "group": "SELECT roleid, member, admin_option FROM pg_auth_members",
    "schema": "SELECT oid, unnest(nspacl) FROM pg_namespace",
    "sequence": "SELECT oid, unnest(relacl) FROM pg_class",
    "table": "SELECT oid, unnest(relacl) FROM pg_class",
}
_IMPLICIT_ROLES = ("PUBLIC", "CURRENT_ROLE", "CURRENT_USER", "SESSION_USER")


def is_password_of(stored: str, password: str, user: str) -> bool:
    if scram := re.fullmatch(r"SCRAM-SHA-256\$(\d+):(.+)\$.+:(.+)", stored):
        salted = hashlib.pbkdf2_hmac("sha256", password.encode(), base64.b64decode(scram[2]), int(scram[1]))
        if hmac.digest(salted, b"Server Key", "sha256") == base64.b64decode(scram[3]):
            return True
    old_style = hashlib.md5((password + user).encode(), usedforsecurity=False).hexdigest()
    return stored in (password, f"md5{old_style}")


class PostgresqlUser(InDatabase):
    """A role that may log in. The password may be given as its hash."""

    name = required(Str, "user")
    state = default(choice("absent", "present"), "present")
    password = optional(Secret)
    no_password_changes = flag()
    role_attr_flags = default(Str, "")
    expires = optional(Str)
    conn_limit = optional(Int)
    comment = optional(Str)
    fail_on_user = default(Bool, True, "fail_on_role")
    encrypted = needless("PostgreSQL always keeps a hash.")

    def run(self) -> None:
        self.result["user"], subject = self.name, f"ROLE {identifier(self.name)}"
        where = f"WHERE rolname = {literal(self.name)}"
        exists = self.ask(f"SELECT 1 FROM pg_roles {where}")
        if self.state == "absent":
            if exists:
                self._drop(subject)
            return
        password = "" if self.password is None else f" PASSWORD {literal(self.password)}"
        if not exists:
            creation = f"CREATE {subject} LOGIN{password}"
            self.change(f"{self.name}: created", "BEGIN", creation, *self._alterations(subject), "COMMIT")
            return
        state = f"SELECT pg_roles, shobj_description(oid, 'pg_authid') FROM pg_roles {where}"
        self.settle(f"{self.name}: altered", state, *self._alterations(subject))
        if self.password is not None and not self.no_password_changes:
            [[stored]] = self.ask(f"SELECT rolpassword FROM pg_authid {where}")
            if not is_password_of(stored, self.password, self.name):
                self.change(f"{self.name}: password set", f"ALTER {subject}{password}")

    def _drop(self, subject: str) -> None:
        try:
            self.change(f"{self.name}: dropped", f"DROP {subject}")
        except TrueupError as error:
            if self.fail_on_user:
                raise
            self.task.warn(error.message)

    def _alterations(self, subject: str) -> list[str]:
        options = self.role_attr_flags.upper().replace(",", " ").split()
        for option in options:
            if not re.fullmatch(_FLAG, option):
                raise TrueupError(f"a role has no attribute {option}")
        options += [f"VALID UNTIL {literal(self.expires)}"] if self.expires else []
        options += [] if self.conn_limit is None else [f"CONNECTION LIMIT {self.conn_limit}"]
        statements = [" ".join(["ALTER", subject, *options])] if options else []
        if self.comment is not None:
            statements.append(f"COMMENT ON {subject} IS {literal(self.comment)}")
        return statements


class PostgresqlPrivs(InDatabase):
    """Grants or revokes privileges, or the membership of a group."""

    roles = required(Strings, "role")
    state = default(choice("absent", "present"), "present")
    privs = default(Strings, [], "priv")
    type_ = default(choice(*_RIGHTS), "table")
    objs = default(Strings, [], "obj")
    schema = default(Str, "public")
    target_roles = default(Strings, [])
    grant_option = optional(Bool, "admin_option")
    fail_on_role = default(Bool, True)

    def run(self) -> None:
        self.need_one_of("login_db")
        if not (self.objs or self.type_ == "database") or bool(self.privs) == (self.type_ == "group"):
            raise TrueupError("'objs' is required but for a database, and 'privs' for all but a group")
        if roles := ", ".join(self._grantees()):
            statements = [each for what in self._rights() for each in self._statements(what, roles)]
            self.settle(f"privileges of {roles}: {self.state}", _RIGHTS[self.type_], *statements)

    def _grantees(self) -> list[str]:
        known, grantees = self.ask("SELECT rolname FROM pg_roles"), []
        for role in map(str.strip, self.roles):
            if role.upper() in _IMPLICIT_ROLES:
                grantees.append(role.upper())
            elif [role] in known:
                grantees.append(identifier(role))
            elif self.fail_on_role:
                raise TrueupError(f"there is no role {role}")
            else:
                self.task.warn(f"there is no role {role}")
        return grantees

    def _rights(self) -> list[str]:
        """Each is what stands between GRANT and TO."""
        names = [name.strip() for name in self.objs] or [str(self.login_db)]
        if self.type_ == "group":
            return list(map(identifier, names))
        privileges, schema = _keywords(self.privs), identifier(self.schema)
        if self.type_ == "default_privs":
            kinds = ["TABLES", "SEQUENCES", "FUNCTIONS", "TYPES"] if names == ["ALL_DEFAULT"] else names
            return [f"{privileges} ON {_keywords([kind])}" for kind in kinds]
        if names == ["ALL_IN_SCHEMA"]:
            return [f"{privileges} ON ALL {self.type_}S IN SCHEMA {schema}"]
        within = f"{schema}." if self.type_ in ("table", "sequence") else ""
        return [f"{privileges} ON {self.type_} {within}{identifier(name)}" for name in names]

    def _statements(self, what: str, roles: str) -> list[str]:
        option = "ADMIN OPTION" if self.type_ == "group" else "GRANT OPTION"
        statements = []
        if self.state == "present":
            statements.append(f"GRANT {what} TO {roles}" + f" WITH {option}" * bool(self.grant_option))
            statements += [f"REVOKE {option} FOR {what} FROM {roles}"] * (self.grant_option is False)
        if self.type_ != "default_privs":
            return statements or [f"REVOKE {what} FROM {roles}"]
        # As in Ansible, these replace all that the roles had.
        statements.insert(0, f"REVOKE ALL ON {what.rpartition(' ')[2]} FROM {roles}")
        owners = ", ".join(identifier(role.strip()) for role in self.target_roles)
        scope = f" FOR ROLE {owners}" if owners else ""
        scope += "" if self.schema == "not-specified" else f" IN SCHEMA {identifier(self.schema)}"
        return [f"ALTER DEFAULT PRIVILEGES{scope} {statement}" for statement in statements]


def _keywords(words: list[str]) -> str:
    for word in words:
        if not re.fullmatch(r"\s*([A-Za-z]+|(?i:ALL PRIVILEGES))\s*", word):
            raise TrueupError(f"{word!r} is not a privilege, or a kind of object")
    return ", ".join(word.strip() for word in words)
