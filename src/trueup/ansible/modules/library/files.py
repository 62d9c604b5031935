"""What `AnsibleModule` can do to files. The names are Ansible's."""

from __future__ import annotations

import os
import shutil

from trueup.ansible.modules.call import ModuleCall
from trueup.ansible.modules.files.copy import digest
from trueup.ansible.modules.files.placing import Access, Mode, backup_suffix, put
from trueup.ansible.modules.task import Task
from trueup.model.values import Json
from trueup.resources.types.file.content import served_from

_LABELS = {"seuser": "seluser", "serole": "selrole", "setype": "seltype", "selevel": "selrange"}
FILE_ARGUMENTS: dict[str, Json] = {
    **{name: {} for name in ("owner", "group", *_LABELS)},
    "mode": {"type": "raw"},
    "unsafe_writes": {"type": "bool", "default": False},
}


class FileMethods:
    _call: ModuleCall

    def load_file_common_arguments(self, params: Json, path: str | None = None) -> Json:
        place = path or params.get("path") or params.get("dest")
        return {**{name: params.get(name) for name in FILE_ARGUMENTS}, "path": place} if place else {}

    def set_fs_attributes_if_different(self, file_args: Json, changed: bool, **_: Json) -> bool:
        mode = None if file_args.get("mode") is None else Mode.parse(file_args["mode"])
        labels = {label: file_args.get(name) for name, label in _LABELS.items()}
        access = Access(mode, file_args.get("owner"), file_args.get("group"), labels)
        task = Task(self._call)
        with task.driver:
            return task.converge(access.file(os.fsdecode(file_args["path"]))) or changed

    set_file_attributes_if_different = set_directory_attributes_if_different = set_fs_attributes_if_different

    def atomic_move(self, src: str, dest: str, unsafe_writes: bool = False) -> None:
        task = Task(self._call)
        with task.driver:
            put(task, os.fsdecode(dest), served_from(os.fsdecode(src)), follow=False)
        os.unlink(src)

    def backup_local(self, fn: str) -> str:
        return str(shutil.copy2(fn, fn + backup_suffix())) if os.path.exists(fn) else ""

    def digest_from_file(self, filename: str, algorithm: str) -> str | None:
        return digest(filename, algorithm) if os.path.exists(filename) else None

    def sha1(self, filename: str) -> str | None:
        return self.digest_from_file(filename, "sha1")

    def sha256(self, filename: str) -> str | None:
        return self.digest_from_file(filename, "sha256")
