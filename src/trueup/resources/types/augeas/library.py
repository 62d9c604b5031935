"""Edits through libaugeas. Reading tries the edit in memory, so a noop run leaves nothing on disk."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from trueup.host import augeas
from trueup.host.files import read_file
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.model.values import REDACTED
from trueup.resources.provider import Change, Contents, Failure, Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.augeas.declaration import Augeas
from trueup.resources.types.augeas.language import Command, parse_changes, parse_condition

if TYPE_CHECKING:
    from trueup.resources.context import Context

_PENDING = "need_to_run"
_FUNCTIONS = {"move": "mv", "remove": "rm", "clear": "set", "clearm": "setm"}  # where the C name differs


class Library(Provider[Augeas]):
    name = "augeas"

    def watch(self, resource: Augeas) -> list[PathChanged]:
        # Without a test, its changes are commands that would be replayed at every look.
        return [PathChanged(resource.incl)] if resource.incl and resource.onlyif else []

    @classmethod
    def unsuitable(cls, context: Context) -> str | None:
        return None if augeas.is_installed() else "libaugeas is not installed"

    def read(self, wanted: Sequence[Augeas]) -> Iterable[Augeas]:
        return [self._rehearse(edit) for edit in wanted]

    def _rehearse(self, edit: Augeas) -> Augeas:
        with self._tree(edit) as tree:
            for error in tree.match(f"/augeas/files{edit.incl}/error") if _is_plain(edit.incl) else ():
                self.context.log("warning", f"Augeas cannot read {_explain(tree, error)}", edit)
            if edit.onlyif and not _holds(tree, edit):
                return edit.found(returns=edit.returns)
            nodes = _save(tree, edit, "noop")
            previews = {_file(edit, node): tree.preview(node) if tree.match(node) else "" for node in nodes}
        return edit.found(returns=_PENDING if nodes or edit.force else edit.returns, previews=previews)

    def describe(self, change: Change[Augeas], name: str) -> str:
        return "edited " + (", ".join(change.current.values["previews"]) or "nothing, but was forced to run")

    def contents(self, change: Change[Augeas], name: str) -> Contents | None:
        previews = change.current.values["previews"]
        if not change.wanted.show_diff or None in previews.values():
            return None
        before = b"".join(read_file(path) or b"" for path in previews)
        return Contents(before, "".join(previews.values()).encode(errors="surrogateescape"))

    def write(self, changes: Sequence[Change[Augeas]]) -> Iterable[Failure]:
        for change in changes:
            for path in change.current.values["previews"]:
                with locate(path, follow=True) as entry:  # refuses a planted link, which Augeas would follow
                    self.context.backups.keep(entry)
            with self._tree(change.wanted) as tree:
                _save(tree, change.wanted, "overwrite")
        return ()

    @contextmanager
    def _tree(self, edit: Augeas) -> Iterator[augeas.Augeas]:
        flags = augeas.NO_LOAD | (augeas.NO_MODULE_AUTOLOAD if edit.incl else 0)
        flags |= augeas.TYPE_CHECK if edit.type_check else 0
        load_path = ":".join([*(edit.load_path or ()), *self._module_lenses()])
        with augeas.Augeas(edit.root, load_path, flags) as tree:
            if edit.incl:
                tree.call("set", "/augeas/load/Wanted/lens", edit.lens)
                tree.call("set", "/augeas/load/Wanted/incl", edit.incl)
            elif _context(edit).startswith("/files/") and _is_plain(_context(edit)):
                _keep_only_lenses_for(tree, _context(edit).removeprefix("/files").rstrip("/"))
            tree.call("load")
            try:
                yield tree
            except TrueupError:
                if edit.sensitive:  # Augeas quotes pieces of the commands and of the file
                    raise TrueupError(f"the edit failed: {REDACTED}") from None
                raise

    def _module_lenses(self) -> list[str]:
        folders = (os.path.join(lib, "augeas", "lenses") for lib in self.context.lib_dirs)
        return list(filter(os.path.isdir, folders))


def _context(edit: Augeas) -> str:
    return edit.context or (f"/files{edit.incl}" if edit.incl else "")


def _is_plain(path: str | None) -> bool:
    """Whether it can go into a path expression as it is."""
    return bool(path and re.fullmatch(r"[\w./@+-]+", path))


def _file(edit: Augeas, node: str) -> str:
    return edit.root.rstrip("/") + re.sub(r"\\(.)", r"\1", node.removeprefix("/files"))


def _keep_only_lenses_for(tree: augeas.Augeas, path: str) -> None:
    """Parsing every file that Augeas knows takes seconds. A context above all files needs them all."""
    others = f"/augeas/load/*[count(incl['{path}/' =~ glob(.) + regexp('/.*')]) = 0]"
    if len(tree.match(others)) < len(tree.match("/augeas/load/*")):
        tree.call("rm", others)


def _holds(tree: augeas.Augeas, edit: Augeas) -> bool:
    condition = parse_condition(edit.onlyif or "", _context(edit))
    if condition.subject == "get":
        return bool(condition.holds(tree.get(condition.path) or ""))
    paths = tree.match(condition.path)
    return bool(
        condition.holds(paths if condition.subject == "match" else [tree.get(path) for path in paths])
    )


def _save(tree: augeas.Augeas, edit: Augeas, mode: str) -> list[str]:
    """Makes the changes in the tree and saves it. Returns the nodes of the files that differ."""
    unreadable = {error: _explain(tree, error) for error in tree.match("/augeas/files//error")}
    for command in parse_changes(edit.changes or [], _context(edit)):
        try:
            _run(tree, command)
        except TrueupError as failure:
            raise TrueupError(
                f"{failure.message}, in: {command.name} {' '.join(command.arguments)}"
            ) from None
    tree.call("set", "/augeas/save", mode)
    try:
        tree.call("save")
    except TrueupError as failure:
        errors = {error: _explain(tree, error) for error in tree.match("/augeas//error")}
        reasons = [reason for error, reason in errors.items() if edit.incl or unreadable.get(error) != reason]
        raise TrueupError(
            "Augeas cannot save: " + ("; ".join(reasons or errors.values()) or failure.message)
        ) from None
    if edit.incl and (broken := tree.match("/augeas/load/Wanted/error")):
        raise TrueupError(f"Augeas: {tree.get(broken[0])}")
    return sorted({tree.get(event) or "" for event in tree.match("/augeas/events/saved")})


def _run(tree: augeas.Augeas, command: Command) -> None:
    name, arguments = command
    if name == "insert":
        label, side, path = arguments
        tree.call("insert", path, label, int(side == "before"))
    elif name == "defnode":
        tree.define_node(*arguments)
    elif name == "touch":
        if not tree.match(arguments[0]):
            tree.call("set", arguments[0], None)
    else:
        no_value = [None] if name.startswith("clear") else []
        tree.call(_FUNCTIONS.get(name, name), *arguments, *no_value)


def _explain(tree: augeas.Augeas, error: str) -> str:
    place = error.removeprefix("/augeas").removeprefix("/files").removesuffix("/error")
    line, message = tree.get(f"{error}/line"), (tree.get(f"{error}/message") or "").partition("\n")[0]
    return f"{place}{':' + line if line else ''}: {tree.get(error)} {message}".strip()
