"""The resource `archive_file`."""

from __future__ import annotations

import os
import re
import zipfile
import zlib

from trueup.chef.declarations import PathProp, Prop
from trueup.chef.resources.adapter import ANY_ACCESS, Access, Adapter, listed
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.types.file import archives

_TAR_OPTIONS = {
    "time": (),
    "owner": ("--same-owner",),
    "permissions": ("--same-permissions",),
    "no_overwrite": ("--skip-old-files",),
    "no_overwrite_newer": ("--keep-newer-files",),
    "acl": ("--acls",),
    "xattr": ("--xattrs",),
    "extended_information": ("--xattrs",),
}
_ENCRYPTED = 1  # among the flags of a zip file's member
_DIFFERS = r"(?:Mod time|Size|Symlink) differs|Contents differ|No such file"


class ArchiveFile(Adapter):
    """Unpacks a zip file, or anything that GNU tar can read. A link to a folder stays a link."""

    default_action = "extract"

    path = PathProp("String", "The archive.", name_property=True)
    destination = PathProp("String", "Where to unpack it.", required=True, aliases=("extract_to",))
    overwrite = Prop(
        "true false :auto",
        "Whether to unpack it when the destination exists; `:auto` does if any member differs.",
        default=False,
    )
    strip_components = Prop("Integer", "How many leading folders to take off each name.", default=0)
    owner = Prop("String", "The owner of all that it holds.")
    group = Prop("String", "Their group.")
    mode = Prop("String Integer", "The mode of a new destination, in octal digits.", default="755")
    options = Prop(
        "Array Symbol",
        f"Any of {', '.join(f'`:{name}`' for name in _TAR_OPTIONS)}. "
        "Zip files take only `:time` and `:permissions`.",
        default=["time"],
        aliases=("extract_options",),
    )

    def action_extract(self) -> None:
        """Unpacks it."""
        archive, root = os.path.abspath(self.path), os.path.abspath(self.destination)
        if not os.path.isfile(archive):
            raise TrueupError(f"the archive {archive} does not exist")
        if self.strip_components < 0:
            raise TrueupError("'strip_components' cannot be negative")
        is_zip, is_new = archives.is_zip(archive), not os.path.exists(root)
        known = {"time", "permissions"} if is_zip else _TAR_OPTIONS.keys()
        if unknown := set(listed(self.options)).difference(known):
            raise UnsupportedError(f"the option :{min(unknown)} is not supported for this archive")
        if not (is_new or self.overwrite or self.owner or self.group):
            return
        try:
            paths = (self._unzip if is_zip else self._untar)(archive, root, is_new or self.overwrite)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise TrueupError(f"the archive is damaged: {error}") from None
        if self.owner or self.group:
            access = Access(None, self.owner, self.group)
            self.job.converge([access.file(path) for path in paths if os.path.lexists(path)], watch=False)

    def _make_destination(self, root: str) -> None:
        """Only once the whole archive has been read: the next run takes a destination for work done."""
        self.make_directories(root, Access(str(self.mode)))

    def _place(self, root: str, name: str) -> str | None:
        parts = [part for part in name.split("/") if part][self.strip_components :]
        return archives.place(root, "/".join(parts)) if parts else None

    def _untar(self, archive: str, root: str, unpacks: bool | str) -> list[str]:
        names = (
            self.ask(*archives.TAR_LISTING, "--absolute-names", "--file", archive).check().stdout.split("\n")
        )
        paths = list(dict.fromkeys(filter(None, (self._place(root, name) for name in names))))
        common = ["--file", archive, "--directory", root, f"--strip-components={self.strip_components}"]
        if unpacks == "auto":
            compared = self.ask("tar", "--diff", *common)
            unpacks = bool(re.search(_DIFFERS, compared.stdout + compared.stderr))
        if unpacks:
            self._make_destination(root)
            chosen = listed(self.options)
            options = ["--no-same-owner", "--no-same-permissions", *["--touch"] * ("time" not in chosen)]
            options += [word for name in chosen for word in _TAR_OPTIONS[name]]
            if not {"owner", "permissions", "no_overwrite", "no_overwrite_newer"}.intersection(chosen):
                options.append("--no-overwrite-dir")  # which tar does not take along with the last two
            self.change("unpacked", "tar", "--extract", "--keep-directory-symlink", *options, *common)
        return paths

    def _unzip(self, archive: str, root: str, unpacks: bool | str) -> list[str]:
        with zipfile.ZipFile(archive) as bundle:
            placed = ((self._place(root, member.filename), member) for member in bundle.infolist())
            members = {path: member for path, member in placed if path}
            if not unpacks:
                return list(members)
            if any(member.flag_bits & _ENCRYPTED for member in members.values()):
                raise UnsupportedError("encrypted archives are not supported")
            states = {path: archives.member_state(bundle, member) for path, member in members.items()}
            self._make_destination(root)
            keeps_modes = "permissions" in listed(self.options)
            umask = 0 if keeps_modes else self.job.rt.world.umask(None)
            existing = {path for path, member in members.items() if member.is_dir() and os.path.isdir(path)}
            for path, member in members.items():
                archives.require_inside(root, path)
                self.make_directories(os.path.dirname(path))
                if path in existing and (os.path.islink(path) or not keeps_modes):
                    continue
                bits = archives.stored_bits(member)
                access = Access(bits & ~umask) if bits else ANY_ACCESS
                file = access.file(path, backup="false", **states[path])
                self.job.converge([file], watch=False)
        return list(members)
