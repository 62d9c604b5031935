"""The passwords that the lookup `password` makes up, and keeps in files on the controller."""

import os
import random
import secrets
import string
import threading

from trueup.ansible.templating.text_filters import password_hash
from trueup.host.files import read_file
from trueup.model.values import Value

_SALT = " salt="


class Passwords:
    """In check mode a new one stays in memory, unless a task really runs and so may put it to use."""

    def __init__(self, *, check: bool) -> None:
        self._check = check
        self._unsaved: dict[str, str] = {}
        self._lock = threading.Lock()  # hosts run side by side, and must all get the same password

    def get(
        self,
        path: str,
        length: Value = 20,
        chars: Value = ("ascii_letters", "digits", ".,:-_"),
        encrypt: str = "",
        seed: Value = None,
    ) -> str:
        sets = ["," * (",," in chars), *chars.split(",")] if isinstance(chars, str) else chars
        alphabet = "".join(getattr(string, name, name) for name in sets if name)
        alphabet = alphabet.replace('"', "").replace("'", "")  # as in Ansible, so that it is safe to quote
        chooser = random.Random(seed) if seed else secrets.SystemRandom()
        line = "".join(chooser.choice(alphabet) for _ in range(int(length)))
        line += (
            f"{_SALT}{secrets.token_hex(11 if encrypt in ('bcrypt', 'blowfish') else 8)}" if encrypt else ""
        )
        if path != os.devnull:
            line = self._kept(path, line)
        password, _, salt = line.partition(_SALT)
        salt, _, ident = salt.partition(" ident=")
        return password_hash(password, encrypt, salt or None, ident=ident or "2b") if encrypt else password

    def save(self) -> None:
        with self._lock:
            while self._unsaved:
                _first_written(*self._unsaved.popitem())

    def _kept(self, path: str, fresh: str) -> str:
        if not self._check:
            return _first_written(path, fresh)
        with self._lock:
            kept = (read_file(path) or b"").decode().rstrip()
            if (line := _completed(self._unsaved.get(path, kept), fresh)) != kept:
                self._unsaved[path] = line
            return line


def _completed(kept: str, fresh: str) -> str:
    """A password that was kept without a salt gets one for good, or its hash would differ on every run."""
    _, mark, salt = fresh.partition(_SALT)
    return fresh if not kept else kept if _SALT in kept else kept + mark + salt


def _first_written(path: str, line: str) -> str:
    import fcntl

    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(
        path, "a+", encoding="utf-8", newline="", opener=lambda name, flags: os.open(name, flags, 0o600)
    ) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        kept = file.read().rstrip()
        if (line := _completed(kept, line)) != kept:
            file.truncate(len(kept.encode()))
            file.write(f"{line.removeprefix(kept)}\n")
    return line
