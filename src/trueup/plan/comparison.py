"""What going from one version of the code to another does to one node."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json, to_wire
from trueup.plan import consequences
from trueup.plan.code import Code, Roots, served_urls
from trueup.plan.differences import Wording
from trueup.plan.document import Change, Detail
from trueup.plan.footprint import Reach, serve_alike
from trueup.plan.prospect import Prospect, declared_item
from trueup.plan.verdict import Verdict, essence
from trueup.puppet.compiler.compiler import Compiler, CompileResult
from trueup.puppet.environment import Environment
from trueup.puppet.fleet import Fleet
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.record import Record

_MAX_PROBLEM_CHARACTERS = 4000


class _Compiled(NamedTuple):
    """The same wherever the code lies."""

    catalog: Catalog
    essence: str  # equal for catalogs that differ only in tags, and in where resources were declared
    exports: list[Json]
    record: Record


class Comparison:
    """Both versions are compiled without eyaml's key, so an encrypted value has the same stand-in in both."""

    def __init__(
        self, before: Environment, after: Environment, options: CompileOptions, keys: Collection[str] = ()
    ) -> None:
        options = options._replace(decrypts=False)
        self.before, self.after = Code(before), Code(after)
        self._roots = Roots(before, after)
        self._compilers = [Compiler(each._replace(immutable=True), options) for each in (before, after)]
        self._reach = Reach(self.before, self.after, options, keys)

    def verdict(self, node: Node, fleets: Sequence[Fleet], footprint: bytes | None = None) -> Verdict:
        """`fleets` are the other nodes, before and after. With a footprint, they must be the same."""
        if footprint and (record := self._reach.spares(footprint, node, fleets[0])):
            return Verdict("unaffected", collects=_collected([record]))
        before, after = (self._compile(side, node, fleets[side]) for side in (0, 1))
        compiled = [each for each in (before, after) if isinstance(each, _Compiled)]
        if isinstance(before, _Compiled) and isinstance(after, _Compiled):
            verdict = self._compare(before, after)
            exports = [before.exports, after.exports]
        else:
            errors = [each if isinstance(each, TrueupError) else None for each in (before, after)]
            verdict = self._failure(errors[0], errors[1])
            # A node that does not compile keeps what it last exported.
            old = before.exports if isinstance(before, _Compiled) else []
            exports = [old, after.exports if isinstance(after, _Compiled) else old]
        return verdict._replace(
            notes=sorted({note for each in compiled for note in self._notes(each.record, each is after)}),
            collects=_collected([each.record for each in compiled]),
            exports=exports if any(exports) else (),
            compiles=2,
        )

    def compile_after(self, node: Node, fleet: Fleet) -> Catalog:
        """As an agent would get it."""
        return _for_agent(self._compilers[1].compile(node, fleet=fleet))

    def plugin_changes(self) -> Iterator[Change]:
        before, after, wording = self.before.plugins(), self.after.plugins(), Wording(())
        for path in sorted(before.keys() | after.keys()):
            if path not in before or path not in after:
                yield Change(wording.clean(path), "added" if path in after else "removed")
                continue
            (url, old), (_, new) = before[path], after[path]
            details = []
            if old.checksum != new.checksum:
                details.append(wording.diff("content", self.before.content(url), self.after.content(url)))
            if bool(old.mode & 0o111) != bool(new.mode & 0o111):
                details.append(Detail("mode", f"{old.mode:04o}", f"{new.mode:04o}"))
            if details:
                yield Change(wording.clean(path), "changed", tuple(details))

    def explain(self, error: TrueupError, wording: Wording | None = None) -> str:
        text = (wording or Wording(())).clean(self._roots.relative(error.diagnostic.render()))
        return text[:_MAX_PROBLEM_CHARACTERS]

    def _compile(self, side: int, node: Node, fleet: Fleet) -> _Compiled | TrueupError:
        try:
            result = self._compilers[side].compile(node, fleet=fleet)
        except TrueupError as error:
            return error
        catalog = _for_agent(result)
        exports = self._generalized([export.to_wire(mark_secrets=True) for export in result.exports])
        wanted = [(each.ref, each.kind, to_wire(each.parameters)) for each in catalog.resources]
        text = json.dumps([wanted, catalog.edges], ensure_ascii=False)
        if (general := self._roots.generalized(text)) != text:
            catalog = Catalog.from_wire(self._generalized(catalog.to_wire()))
        for resource in catalog.resources:
            resource.secret_parameters = frozenset()  # they hold only stand-ins, so the rest may be shown
        return _Compiled(catalog, general, exports, result.record)

    def _generalized(self, data: Json) -> Json:
        return json.loads(self._roots.generalized(json.dumps(data, ensure_ascii=False)))

    def _failure(
        self, before: TrueupError | None, after: TrueupError | None, wording: Wording | None = None
    ) -> Verdict:
        problems = (self.explain(error, wording) if error else None for error in (before, after))
        return Verdict.of_failure(*problems)

    def _compare(self, before: _Compiled, after: _Compiled) -> Verdict:
        urls = served_urls(after.catalog)
        same_catalog = before.essence == after.essence and serve_alike(self.before, self.after, urls)
        if same_catalog and essence(before.exports) == essence(after.exports):
            return Verdict("unaffected")
        catalogs = before.catalog, after.catalog
        exports = [list(map(CatalogResource.from_wire, each.exports)) for each in (before, after)]
        wording = Wording([*catalogs[0].resources, *catalogs[1].resources, *exports[0], *exports[1]])
        verdict = Verdict("unaffected")
        if not same_catalog:
            prospects = Prospect(catalogs[0], self.before), Prospect(catalogs[1], self.after)
            verdict = self._compare_prospects(*prospects, wording)
        changes = [*verdict.changes, *self._export_changes(exports, wording)]
        outcome = "changed" if changes and verdict.outcome == "unaffected" else verdict.outcome
        return verdict._replace(outcome=outcome, changes=changes)

    def _compare_prospects(self, before: Prospect, after: Prospect, wording: Wording) -> Verdict:
        if bool(before.refusal) != bool(after.refusal):
            verdict = self._failure(before.refusal, after.refusal, wording)
            # What trueup's agent lacks, a stock agent may have.
            is_certain = not isinstance(after.refusal, UnsupportedError)
            return verdict if is_certain else verdict._replace(outcome="unknown")
        found = dict(wording.changes(before.items, after.items))
        if after.refusal:
            return self._failure(before.refusal, after.refusal, wording)._replace(changes=[*found.values()])
        graphs = consequences.Graph(before), consequences.Graph(after)
        refreshed = consequences.refreshes(*graphs, found)
        changes = [
            *found.values(),
            *consequences.rewirings(*graphs, wording.clean),
            *(Change(wording.clean(str(ref)), action) for ref, action in refreshed),
        ]
        if lost := [error for ref, error in after.missing.items() if ref not in before.missing]:
            return Verdict("broken", changes, self.explain(lost[0], wording))
        return Verdict("unaffected", changes)

    def _export_changes(
        self, exports: Sequence[Sequence[CatalogResource]], wording: Wording
    ) -> Iterator[Change]:
        old, new = (
            {each.ref: declared_item(each, code, whole=True) for each in side}
            for side, code in zip(exports, (self.before, self.after), strict=True)
        )
        for _, change in wording.changes(old, new):
            action = "removed" if change.action == "unmanaged" else change.action
            yield Change(f"exported {change.subject}", action, change.details)

    def _notes(self, record: Record, is_after: bool) -> Iterator[str]:
        for reason in record.volatile:
            yield f"the compile {reason}, so some differences may not come from the change"
        foreign = (path for path in record.files if not path.startswith(f"{self.after.root}/"))
        if is_after and any(path.startswith(f"{self.before.root}/") for path in foreign):
            yield "the new code read files of the old by their full path, so changes to those are not shown"


def _for_agent(result: CompileResult) -> Catalog:
    result.catalog.drop_exports()
    return result.catalog


def _collected(records: Sequence[Record]) -> list[str]:
    return sorted({type_name for record in records for type_name, _ in record.exports})
