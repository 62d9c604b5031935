"""Users and groups, by name or by number. Nothing is cached, because a run creates accounts as it goes."""

from __future__ import annotations

import grp
import pwd

from trueup.model.diagnostics import TrueupError

_ID_LIMIT = 2**32


def _is_number(account: str | int) -> bool:
    is_digits = isinstance(account, int) or (account.isascii() and account.isdigit())
    return is_digits and abs(int(account)) < _ID_LIMIT


def find_user(user: str | int) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwuid(int(user)) if _is_number(user) else pwd.getpwnam(str(user))
    except (KeyError, OverflowError, ValueError):
        return None


def find_uid(user: str | int) -> int | None:
    """A number stands for itself, even if no account has it."""
    if _is_number(user):
        return int(user)
    entry = find_user(user)
    return entry.pw_uid if entry else None


def find_gid(group: str | int) -> int | None:
    try:
        return int(group) if _is_number(group) else grp.getgrnam(str(group)).gr_gid
    except (KeyError, ValueError):
        return None


def uid_of(user: str | int) -> int:
    uid = find_uid(user)
    if uid is None:
        raise TrueupError(f"there is no user '{user}'")
    return uid


def gid_of(group: str | int) -> int:
    gid = find_gid(group)
    if gid is None:
        raise TrueupError(f"there is no group '{group}'")
    return gid


def user_name(uid: int) -> str:
    entry = find_user(uid)
    return entry.pw_name if entry else str(uid)


def group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)
