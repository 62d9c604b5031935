"""The resource `link`."""

from __future__ import annotations

import os

from trueup.chef.declarations import PathProp, Prop
from trueup.chef.resources.adapter import Access
from trueup.chef.resources.files import Owned
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError


class Link(Owned):
    """A symbolic or a hard link. Only a symbolic one has an owner of its own, and neither has a mode."""

    default_action = "create"

    target_file = PathProp("String", "Where the link is.", name_property=True, aliases=("path",))
    to = Prop("String", "What it leads to.", required=("create",))
    link_type = Prop("String Symbol", "Its kind.", default="symbolic", equal_to=("symbolic", "hard"))
    mode = Prop("String Integer", "No effect, as in Chef on Linux.")

    def action_create(self) -> None:
        """Creates it, in the place of any file or other link."""
        path = self.target_file
        if os.path.isdir(path) and not os.path.islink(path):
            raise TrueupError(f"{path} is a directory")
        if self.link_type == "symbolic":
            access = Access(None, self.owner, self.group)
            self.job.converge([access.file(path, ensure="link", target=self.to)])
        elif not self._is_hard_link():
            self.job.perform(f"linked to {self.to}", self._make_hard_link)

    def action_delete(self) -> None:
        """Removes it. Anything else at the path is an error."""
        path = self.target_file
        is_link = os.path.islink(path) if self.link_type == "symbolic" else self._is_hard_link()
        if os.path.lexists(path) and not is_link:
            raise TrueupError(f"{path} is not that {self.link_type} link")
        self.job.converge([Access().file(path, ensure="absent")], watch=False)

    def _is_hard_link(self) -> bool:
        paths = (self.target_file, self.to or "")
        return all(map(os.path.exists, paths)) and not os.path.islink(paths[0]) and os.path.samefile(*paths)

    def _make_hard_link(self) -> None:
        with (
            locate(os.path.abspath(self.to), follow=True) as old,
            locate(os.path.abspath(self.target_file)) as new,
        ):
            if old.status() is None:
                raise TrueupError(f"{self.to} does not exist")
            if new.status():
                self.job.driver.context.backups.keep(new)
                os.unlink(new.name, dir_fd=new.directory)
            os.link(
                old.name, new.name, src_dir_fd=old.directory, dst_dir_fd=new.directory, follow_symlinks=False
            )
