"""The module `replace`."""

from __future__ import annotations

import codecs
import re

from trueup.ansible.modules.arguments import Path, Str, default, optional, required
from trueup.ansible.modules.files.placing import EditsFile
from trueup.model.values import Json
from trueup.resources.kinds import Kind


def _encoding(name: Json) -> str:
    try:
        return codecs.lookup(str(name)).name
    except LookupError:
        raise ValueError from None


Encoding = Kind("an encoding", _encoding)


class Replace(EditsFile):
    """Replaces every match of a pattern in a file, or in the part between `after` and `before`."""

    path = required(Path, "dest", "destfile", "name")
    regexp = required(Str)
    replace = default(Str, "")
    after = optional(Str)
    before = optional(Str)
    encoding = default(Encoding, "utf-8")
    validate = optional(Str)

    def run(self) -> None:
        text = self.load(self.path, must_exist=True, encoding=self.encoding) or ""
        self.result["rc"] = 0
        between = ".*?" if self.after and self.before else ".*"
        anchor = self.after or r"\A"
        flags = re.match(r"(?:\(\?[aiLmsux]+\))*", anchor)  # such as (?m), which must stay in front
        start = flags.end() if flags else 0
        pattern = f"{anchor[:start]}(?:{anchor[start:]})(?P<part>{between})(?:{self.before or ''})"
        part = re.search(pattern, text, re.DOTALL)
        if part is None:
            self.result["msg"] = "no part of the file fits 'after' and 'before'"
            return
        edited, count = re.subn(self.regexp, self.replace, part["part"], flags=re.MULTILINE)
        self.result["msg"] = "" if edited == part["part"] else f"{count} replacements made"
        self.store(
            self.path, text[: part.start("part")] + edited + text[part.end("part") :], encoding=self.encoding
        )
