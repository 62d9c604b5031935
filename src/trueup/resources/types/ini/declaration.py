"""What `ini_setting` and `ini_subsetting` resources may say."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import AbsolutePath, Flag, Integer, Kind, OneOf, Scalar, Text
from trueup.resources.resource import InvalidResource, Relation, Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider

_Trimmed = Kind(Scalar.description, lambda value: Scalar.parse(value).strip())


class IniResource(Resource):
    """What the two types share."""

    name = Namevar(Text, "Any name.")
    ensure = Property(OneOf("present", "absent"), "Whether it is there.", default="present")
    path = Parameter(AbsolutePath, "The file. It is created if it is missing.")
    section = Parameter(Text, "The section. By default, the lines before the first header.", default="")
    setting = Parameter(_Trimmed, "The setting's name.")
    key_val_separator = Parameter(Text, "What stands between a name and its value.", default=" = ")
    show_diff = Parameter(
        OneOf("true", "false", "md5", yes="true", no="false"),
        "Whether `--diff` may show the change. Without `--diff`, values are never shown.",
        default="true",
    )
    provider = Parameter(Text, "`ruby`, the only one, named as in the inifile module.")

    def validate(self) -> None:
        if self.path is None:
            raise InvalidResource("'path' is required")


class IniSetting(IniResource):
    """One setting of an INI file. Other lines stay as they are. It automatically requires the directory."""

    refreshable = True

    value = Property(_Trimmed, "The setting's value.", discreet=True)
    section_prefix = Parameter(Text, "What opens a section's header.", default="[")
    section_suffix = Parameter(Text, "What closes a section's header.", default="]")
    indent_char = Parameter(Text, "What a new setting is indented with.", default=" ")
    indent_width = Parameter(Integer, "How far. By default, as far as its section's other settings.")
    force_new_section_creation = Parameter(Flag, "Whether to create a missing section.", default=True)
    refreshonly = Parameter(Flag, "Whether to change it only when refreshed.", default=False)

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.ini.editors import SettingEditor

        return (SettingEditor,)

    def relations(self, context: Context) -> Iterator[Relation]:
        if self.path:
            yield Relation("file", os.path.dirname(self.path))


class IniSubsetting(IniResource):
    """One item in a setting's value, such as `-Xmx512m` in `JAVA_ARGS="-Xms64m -Xmx512m"`."""

    subsetting = Parameter(Text, "How the item starts.")
    value = Property(Scalar, "The rest of the item.", discreet=True)
    subsetting_separator = Parameter(Text, "What stands between items.", default=" ")
    subsetting_key_val_separator = Parameter(Text, "What stands between an item's two parts.", default="")
    quote_char = Parameter(OneOf("", '"', "'"), "The quote around a value that has none yet.", default="")
    use_exact_match = Parameter(Flag, "Whether `subsetting` is the whole item.", default=False)
    insert_type = Parameter(
        OneOf("start", "end", "before", "after", "index"), "Where a new item goes.", default="end"
    )
    insert_value = Parameter(Text, "The item or the index that `insert_type` refers to.")
    delete_if_empty = Parameter(Flag, "Whether the setting goes with its last item.", default=False)

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.ini.editors import SubsettingEditor

        return (SubsettingEditor,)

    def validate(self) -> None:
        super().validate()
        if self.setting is None or self.subsetting is None:
            raise InvalidResource("'setting' and 'subsetting' are required")
