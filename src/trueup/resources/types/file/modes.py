"""File modes, in octal or in chmod's symbols."""

from __future__ import annotations

import re

from trueup.model.values import Value
from trueup.resources.kinds import Kind

_CLAUSE = r"[ugoa]*(?:[-+=][rwxXstugo]*)+"
_SHIFTS = {"u": 6, "g": 3, "o": 0}
_PERMISSIONS = {"r": 4, "w": 2, "x": 1}
_SET_ID = {"u": 0o4000, "g": 0o2000, "o": 0o1000}
_STICKY = 0o1000


def _parse(value: Value) -> str:
    if not isinstance(value, str):
        raise ValueError("quote it: without quotes, 644 and 0644 are different numbers")
    if value and not value.strip("01234567") and int(value, 8) <= 0o7777:
        return f"{int(value, 8):04o}"
    if not re.fullmatch(f"{_CLAUSE}(?:,{_CLAUSE})*", value):
        raise ValueError
    return value


Mode = Kind("a string such as '0644' or 'u=rw,go=r'", _parse)


def exact_mode(bits: int) -> str:
    """A mode that means these bits even on a directory. Only other dialects can ask for one."""
    return f"={bits:04o}"


def mode_bits(mode: str, current: int, *, directory: bool, umask: int | None = None) -> int:
    """The bits that `mode` asks for. In octal, whoever may read a directory may also enter it.

    With a `umask`, symbols are read as chmod reads them, not as Puppet does.
    """
    if mode.startswith("=") and mode[1:].isdigit():
        return int(mode[1:], 8)
    if mode.isdigit():
        bits = int(mode, 8)
        return bits | (bits & 0o444) >> 2 if directory else bits
    executable = directory or bool(current & 0o111)
    for clause in mode.split(","):
        actions = clause.lstrip("ugoa")
        classes = clause.removesuffix(actions).replace("a", "ugo") or "ugo"
        before = current
        for operator, symbols in re.findall(r"([-+=])(\w*)", actions):
            for who in classes:
                bits = _named_bits(who, symbols, before, executable)
                if umask is not None and actions == clause:
                    bits &= ~umask
                if operator == "=":  # unlike chmod, Puppet leaves the set-id and sticky bits here
                    current &= ~(0o7 << _SHIFTS[who] | (0 if umask is None else _SET_ID[who]))
                current = current & ~bits if operator == "-" else current | bits
    return current


def _named_bits(who: str, symbols: str, before: int, executable: bool) -> int:
    bits = 0
    for symbol in symbols:
        if symbol in "st":
            bits |= _SET_ID[who] if symbol == "s" else _STICKY
        elif symbol in _SHIFTS:
            bits |= (before >> _SHIFTS[symbol] & 0o7) << _SHIFTS[who]
        elif symbol != "X" or executable:
            bits |= _PERMISSIONS[symbol.lower()] << _SHIFTS[who]
    return bits
