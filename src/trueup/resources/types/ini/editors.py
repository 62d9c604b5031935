"""The providers of `ini_setting` and `ini_subsetting`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from trueup.host.files import read_file
from trueup.resources.kinds import Integer
from trueup.resources.lines import Lines
from trueup.resources.provider import Change, Contents, Failure, Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.ini.declaration import IniResource, IniSetting, IniSubsetting
from trueup.resources.types.ini.document import Section, Syntax

R = TypeVar("R", bound=IniResource)


class _Editor(Provider[R]):
    name = "ruby"

    def watch(self, resource: R) -> list[PathChanged]:
        return [PathChanged(resource.path)] if resource.path else []

    def read(self, wanted: Sequence[R]) -> Iterator[R]:
        for resource in wanted:
            value = self._value(resource, _section(resource, Lines(_content(resource))))
            yield resource.found(ensure="absent" if value is None else "present", value=value)

    def contents(self, change: Change[R], name: str) -> Contents | None:
        return self._edited(change.wanted) if change.wanted.show_diff == "true" else None

    def write(self, changes: Sequence[Change[R]]) -> Sequence[Failure]:
        for change in changes:
            self._save(change.wanted)
        return ()

    def _save(self, resource: R) -> None:
        before, after = self._edited(resource)
        if after != before:
            self.context.rewrite(resource.path or "", after)

    def _edited(self, resource: R) -> Contents:
        before = _content(resource)
        lines = Lines(before)
        self._edit(resource, _section(resource, lines))
        return Contents(before, bytes(lines))

    def _value(self, resource: R, section: Section) -> str | None:
        """None if the resource is absent."""
        raise NotImplementedError

    def _edit(self, resource: R, section: Section) -> None:
        raise NotImplementedError


class SettingEditor(_Editor[IniSetting]):
    """Edits the file in place, in one step."""

    def differences(self, wanted: IniSetting, current: IniSetting) -> Sequence[str]:
        if wanted.refreshonly:
            return ()
        if not (wanted.force_new_section_creation or _section(wanted, Lines(_content(wanted))).exists()):
            return ()
        return super().differences(wanted, current)

    def refresh(self, resource: IniSetting) -> None:
        if resource.refreshonly:
            self._save(resource)

    def _value(self, resource: IniSetting, section: Section) -> str | None:
        if resource.setting is None:
            return (resource.value or "") if section.exists() else None
        return section.get(resource.setting)

    def _edit(self, resource: IniSetting, section: Section) -> None:
        if resource.setting is None:
            (section.remove_if_empty if resource.is_absent() else section.create)()
        elif resource.is_absent():
            section.remove(resource.setting)
        else:
            section.set(resource.setting, resource.value or "")


class SubsettingEditor(_Editor[IniSubsetting]):
    """Edits the file in place, in one step."""

    def _value(self, resource: IniSubsetting, section: Section) -> str | None:
        _, items = _split(resource, section)
        for item in items:
            if _is_item(resource, item, resource.subsetting):
                return (
                    (resource.value or "") if resource.use_exact_match else item[len(_item_start(resource)) :]
                )
        return None

    def _edit(self, resource: IniSubsetting, section: Section) -> None:
        quote, items = _split(resource, section)
        new_item = _item_start(resource) + (resource.value or "")
        if resource.is_absent():
            items = [item for item in items if not _is_item(resource, item, resource.subsetting)]
        elif self._value(resource, section) is None:
            items.insert(_insertion_index(resource, items), new_item)
        else:
            items = [new_item if _is_item(resource, item, resource.subsetting) else item for item in items]
        if items or not resource.delete_if_empty:
            section.set(resource.setting or "", quote + resource.subsetting_separator.join(items) + quote)
        else:
            section.remove(resource.setting or "")


def _content(resource: IniResource) -> bytes:
    return read_file(resource.path or "") or b""


def _section(resource: IniResource, lines: Lines) -> Section:
    layout = {name: resource.values[name] for name in Syntax._fields if name in resource.values}
    return Section(lines, resource.section, Syntax(resource.key_val_separator)._replace(**layout))


def _split(resource: IniSubsetting, section: Section) -> tuple[str, list[str]]:
    """The quote around the setting's value, and the items in it."""
    value, quote = section.get(resource.setting or "") or "", resource.quote_char
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value, quote = value[1:-1], value[0]
    separator = resource.subsetting_separator.strip() or resource.subsetting_separator or None
    return quote, [item.strip() for item in value.split(separator) if item.strip()]


def _item_start(resource: IniSubsetting) -> str:
    return f"{resource.subsetting}{resource.subsetting_key_val_separator}"


def _is_item(resource: IniSubsetting, item: str, name: str | None) -> bool:
    if resource.use_exact_match:
        return item == name
    return item.startswith(f"{name}{resource.subsetting_key_val_separator}")


def _insertion_index(resource: IniSubsetting, items: list[str]) -> int:
    if resource.insert_type == "start":
        return 0
    if resource.insert_type == "index":
        return Integer.parse(resource.insert_value or 0)
    if resource.insert_type != "end":
        for index, item in enumerate(items):
            if _is_item(resource, item, resource.insert_value):
                return index + (resource.insert_type == "after")
    return len(items)
