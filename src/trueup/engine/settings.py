"""What a caller gives the engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from trueup.host import commands

if TYPE_CHECKING:
    from trueup.model.files import FileServer
    from trueup.model.refs import Ref
    from trueup.model.report import LogEntry, ResourceResult
    from trueup.model.values import Value
    from trueup.resources.context import Context, RubyFormats
    from trueup.resources.provider import Provider
    from trueup.resources.resource import Resource


class Options(NamedTuple):
    """How to apply one catalog."""

    noop: bool = False
    diff: bool = False
    tags: frozenset[str] = frozenset()  # if any, apply only resources that have one of them
    skip_tags: frozenset[str] = frozenset()
    ignore_schedules: bool = False
    only: frozenset[Ref] | None = None  # check just these, and deliver the refreshes that they cause
    diff_drift: bool = False  # make diffs of corrective changes, whatever `diff` says
    hold: Callable[[ResourceResult], str | None] | None = None  # a reason to treat a resource as noop now


class Services(NamedTuple):
    """What the engine needs from the layers above it."""

    facts: Mapping[str, Any]
    file_server: FileServer | None = None  # answers for `puppet://` sources
    call_function: Callable[[str, list[Value]], Value] | None = None  # gives a Deferred its value
    find_type: Callable[[str], type[Resource] | None] | None = None  # for a name that is not built in
    on_log: Callable[[LogEntry], None] | None = None  # each entry, redacted; debug entries too
    on_result: Callable[[ResourceResult], None] | None = None  # each resource, as it is finished
    should_stop: Callable[[], bool] | None = None  # asked between resources; the run then counts as failed
    # For `provider => NAME`, when the type itself has no provider of that name.
    find_provider: Callable[[type[Resource], str], type[Provider[Any]] | None] | None = None
    ruby_formats: RubyFormats | None = None
    lib_dirs: tuple[str, ...] = ()  # modules' `lib` folders
    on_start: Callable[[Context], None] | None = None  # before the first resource is built
    run: Callable[[commands.Command], commands.Completed] = commands.run  # how providers start programs
    before_change: Callable[[], None] | None = None  # for a dialect to note what the change will notify
