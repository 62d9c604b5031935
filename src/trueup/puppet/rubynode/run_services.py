"""`Trueup::Node`: what the Ruby in `lib` may ask of the run, of its catalog and of the built-in types."""

from __future__ import annotations

from typing import cast

from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.files import FileQuery
from trueup.model.refs import Ref
from trueup.model.values import Value, unwrapped
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.puppet.rubynode.resources import RubyResource
from trueup.puppet.types.wire import from_catalog
from trueup.resources.context import Context
from trueup.resources.registry import builtin_type
from trueup.resources.resource import Resource
from trueup.ruby.methods import Methods
from trueup.ruby.values import RArray, RString

RUN = Methods()


def _context(rt: NodeRuby) -> Context:
    if rt.surroundings.context is None:
        raise rt.unsupported("using the catalog or the file server before a catalog is applied")
    return rt.surroundings.context


def _declarations(rt: NodeRuby) -> dict[Ref, CatalogResource]:
    catalog = _context(rt).neighbours.catalog
    if rt.state.get("catalog") is not catalog:
        rt.state["catalog"], rt.state["declarations"] = (
            catalog,
            {each.ref: each for each in catalog.resources},
        )
    return cast("dict[Ref, CatalogResource]", rt.state["declarations"])


def _in_ruby(rt: NodeRuby, found: Resource | CatalogResource | None) -> Value:
    """A Ruby resource itself; of any other, its type, title and tags, from which `lib` makes a view."""
    if isinstance(found, RubyResource):
        return found.instance
    if found is None:
        return None
    declaration = found.declaration if isinstance(found, Resource) else found
    is_container = not isinstance(found, Resource)
    return rt.to_ruby([*found.ref, list(declaration.tags) if declaration else [], is_container])


def _find(rt: NodeRuby, ref: Ref) -> Resource | CatalogResource | None:
    found = _context(rt).neighbours.find(ref.type.lower(), ref.title)
    declaration = _declarations(rt).get(ref)
    return found or (declaration if declaration and declaration.kind != "compilable_type" else None)


@RUN.singleton("find_resource")
def find_resource(rt: NodeRuby, self: Value, type_name: Value, title: Value) -> Value:
    return _in_ruby(rt, _find(rt, Ref.of(rt.to_s(type_name), rt.to_s(title))))


@RUN.singleton("resources")
def resources(rt: NodeRuby, self: Value) -> RArray:
    """In manifest order, and then those that were generated."""
    found = {ref: _find(rt, ref) for ref in _declarations(rt)}
    for name in dict.fromkeys(ref.type.lower() for ref in found):
        found.update({each.ref: each for each in _context(rt).neighbours.of_type(name)})
    return RArray(_in_ruby(rt, each) for each in found.values() if each)


@RUN.singleton("catalog_header")
def catalog_header(rt: NodeRuby, self: Value) -> Value:
    catalog = _context(rt).neighbours.catalog
    return rt.to_ruby({"name": catalog.name, "version": catalog.version, "classes": list(catalog.classes)})


@RUN.singleton("tags")
def tags(rt: NodeRuby, self: Value, type_name: Value, title: Value) -> Value:
    declaration = _declarations(rt).get(Ref.of(rt.to_s(type_name), rt.to_s(title)))
    return rt.to_ruby(list(declaration.tags) if declaration else [])


@RUN.singleton("parameters")
def parameters(rt: NodeRuby, self: Value, type_name: Value, title: Value) -> Value:
    """Of a resource that is not Ruby's: as they were written, over the defaults that are plain words."""
    found = _find(rt, Ref.of(rt.to_s(type_name), rt.to_s(title)))
    declaration = found.declaration if isinstance(found, Resource) else found
    values = found.values if isinstance(found, Resource) else {}
    plain = {name: value for name, value in values.items() if isinstance(value, (str, bool))}
    return rt.to_ruby(from_catalog({**plain, **unwrapped(declaration.parameters if declaration else {})}))


@RUN.singleton("amend")
def amend(rt: NodeRuby, self: Value, type_name: Value, title: Value, name: Value, value: Value) -> None:
    ref, attribute = Ref.of(rt.to_s(type_name), rt.to_s(title)), rt.to_s(name)
    found = _find(rt, ref)
    if not isinstance(found, Resource) or attribute not in found.attributes:
        raise rt.unsupported(f"setting '{attribute}' of {ref} from another resource")
    _context(rt).neighbours.amend(found, attribute, rt.to_puppet(value))


@RUN.singleton("served_file")
def served_file(rt: NodeRuby, self: Value, url: Value) -> Value:
    server = _context(rt).file_server
    found = server.metadata(rt.text(url), FileQuery(links="follow")) if server else None
    return found and rt.to_ruby([found.type, found.checksum_type, found.checksum, found.mode])


@RUN.singleton("served_content")
def served_content(rt: NodeRuby, self: Value, url: Value) -> Value:
    server = _context(rt).file_server
    return server and RString.from_bytes(b"".join(server.content(rt.text(url))))


@RUN.singleton("provider_names")
def provider_names(rt: NodeRuby, self: Value, type_name: Value) -> Value:
    return rt.to_ruby(list(rt.surroundings.files_in(f"puppet/provider/{rt.to_s(type_name)}")))


@RUN.singleton("load_provider")
def load_provider(rt: NodeRuby, self: Value, type_name: Value, name: Value) -> Value:
    """Why the file cannot be loaded, if it cannot. One such provider must not cost the type its others."""
    key = rt.to_s(type_name), rt.to_s(name)
    path = rt.surroundings.find("puppet/provider/{}/{}".format(*key))
    if path and key not in rt.broken_providers:
        try:
            rt.require(path)
        except TrueupError as error:
            rt.broken_providers[key] = error
    return RString(str(rt.broken_providers[key])) if key in rt.broken_providers else None


@RUN.singleton("type?")
def has_type(rt: NodeRuby, self: Value, name: Value) -> bool:
    return bool(builtin_type(rt.to_s(name)) or rt.surroundings.find(f"puppet/type/{rt.to_s(name)}"))


@RUN.singleton("built_in_providers")
def built_in_providers(rt: NodeRuby, self: Value, type_name: Value) -> Value:
    declared = builtin_type(rt.to_s(type_name))
    return rt.to_ruby([provider.name for provider in declared.providers()] if declared else [])


@RUN.singleton("built_in_default")
def built_in_default(rt: NodeRuby, self: Value, type_name: Value) -> Value:
    """The name of the provider that the engine would choose. stdlib's facts ask for it, before any run."""
    declared, facts = builtin_type(rt.to_s(type_name)), rt.surroundings.facts
    context = rt.surroundings.context or Context(facts, *[cast("Value", None)] * 3)
    ranks = {each: each.preference(facts) for each in (declared.providers() if declared else ())}
    able = [each for each, rank in ranks.items() if rank is not None and not each.unsuitable(context)]
    return RString(max(able, key=lambda each: ranks[each] or 0).name) if able else None
