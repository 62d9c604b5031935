"""Chef's classes and modules that are written in Python, and those that load when first named."""

from __future__ import annotations

from trueup.chef.library import index as library
from trueup.chef.resources.index import BUILT_INS
from trueup.dialect.ruby_world import NODE_AUTOLOADS
from trueup.ruby.methods import Builtin

BUILT_IN_FEATURE = "trueup/built_in/"  # followed by the full name of a resource's or a provider's class

_UNIVERSAL, _DECLARING = "Chef::DSL::Universal", "Chef::DSL::DeclareResource"
_PROPERTIES, _RECIPE_DSL = "Chef::Mixin::Properties", "Chef::DSL::Recipe"


def _ours(superclass: str | None, *tables: str, includes: tuple[str, ...] = ()) -> Builtin:
    return Builtin(superclass, tuple(f"trueup.chef.{table}" for table in tables), includes)


_CORE = {
    "Chef": _ours("Object", "dsl.recipes:CHEF"),
    "Chef::Application": _ours("Object", "dsl.recipes:APPLICATION"),
    "Chef::CookbookVersion": _ours("Object", "dsl.cookbook_versions:COOKBOOK"),
    "Chef::DSL": _ours(None),
    _DECLARING: _ours(None, "dsl.declaring:DECLARING"),
    "Chef::DSL::Definitions": _ours(None),
    "Chef::DSL::IncludeRecipe": _ours(None, "dsl.recipes:INCLUDING"),
    _RECIPE_DSL: _ours(
        None,
        includes=(
            "Chef::DSL::Definitions",
            "Chef::DSL::Resources",
            "Chef::DSL::IncludeRecipe",
            _DECLARING,
            _UNIVERSAL,
        ),
    ),
    "Chef::DSL::Resources": _ours(None, "dsl.declaring:RESOURCES"),
    _UNIVERSAL: _ours(None, "dsl.recipes:UNIVERSAL"),
    "Chef::DelayedEvaluator": _ours("Proc", "dsl.properties:LAZY"),
    "Chef::Exceptions": _ours("Object", "dsl.recipes:EXCEPTIONS"),
    "Chef::Exceptions::ValidationFailed": _ours("ArgumentError"),
    "Chef::Exceptions::ImmutableAttributeModification": _ours("NoMethodError"),
    "Chef::Exceptions::NoSuchResourceType": _ours("NameError"),
    "Chef::Exceptions::RecipeNotFound": _ours("ArgumentError"),
    "Chef::Form": _ours("Object", "forms:FORM"),
    "Chef::Mixin": _ours(None),
    "Chef::Mixin::DeepMerge": _ours(None, "node.mash:DEEP_MERGE"),
    "Chef::Mixin::ParamsValidate": _ours(None, "dsl.properties:VALIDATING"),
    _PROPERTIES: _ours(None, "dsl.properties:HAVING", includes=("Chef::Mixin::ParamsValidate",)),
    f"{_PROPERTIES}::ClassMethods": _ours(None, "dsl.properties:DECLARING"),
    "Chef::Node": _ours("Object", "node.node:NODE", includes=(_UNIVERSAL,)),
    "Chef::Node::AttrArray": _ours("Array", "node.mash:WRITABLE_ARRAY"),
    "Chef::Node::Attribute": _ours("Mash"),  # cookbooks name it among the types of a property
    "Chef::Node::ImmutableArray": _ours("Array", "node.mash:READ_ONLY_ARRAY"),
    "Chef::Node::ImmutableMash": _ours("Mash", "node.mash:READ_ONLY", "node.mash:PATHS"),
    "Chef::Node::VividMash": _ours("Mash", "node.mash:WRITABLE", "node.mash:PATHS"),
    "Chef::Node::Writer": _ours("Object", "node.node:WRITER"),
    "Chef::Property": _ours("Object", "dsl.properties:PROPERTY"),
    "Chef::Provider": _ours("Object", "dsl.providers:PROVIDER", includes=(_RECIPE_DSL,)),
    "Chef::Provider::LWRPBase": _ours("Chef::Provider"),
    "Chef::Recipe": _ours("Object", "dsl.recipes:RECIPE", includes=(_RECIPE_DSL,)),
    "Chef::Resource": _ours(
        "Object",
        "dsl.resources:RESOURCE",
        "dsl.resource_classes:RESOURCE_CLASS",
        includes=(_PROPERTIES, _UNIVERSAL, _DECLARING),
    ),
    "Chef::Resource::ActionClass": _ours("Chef::Provider", "dsl.providers:ACTION_CLASS"),
    "Chef::Resource::Conditional": _ours("Object", "dsl.guards:GUARD"),
    "Chef::Resource::LWRPBase": _ours("Chef::Resource"),
    "Chef::Resource::Notification": _ours("Object", "dsl.contexts:NOTIFICATION"),
    "Chef::ResourceCollection": _ours("Object", "dsl.contexts:COLLECTION", includes=("Enumerable",)),
    "Chef::ResourceDefinition": _ours("Object", "dsl.definitions:DEFINITION", includes=(_UNIVERSAL,)),
    "Chef::ResourceDefinitionList": _ours("Object", "dsl.definitions:DEFINING"),
    "Chef::ResourceResolver": _ours("Object", "dsl.recipes:RESOLVER"),
    "Chef::RunContext": _ours("Object", "dsl.contexts:CONTEXT", "dsl.cookbook_versions:CONTEXT"),
    "Chef::Runner": _ours("Object", "dsl.contexts:RUNNER"),
    "Mash": _ours("Hash", "node.mash:MASH"),
}
# The modules whose methods a class has as its own.
EXTENDED = {"Chef::Resource": (_UNIVERSAL, f"{_PROPERTIES}::ClassMethods"), "Chef::Provider": (_UNIVERSAL,)}


def native_classes() -> dict[str, Builtin]:
    classes = {**library.CLASSES, **_CORE}
    for name in _CORE.keys() & library.CLASSES.keys():
        ours, more = _CORE[name], library.CLASSES[name]
        classes[name] = Builtin(ours.superclass, ours.tables + more.tables, ours.includes + more.includes)
    return classes


def autoloads() -> dict[str, dict[str, str]]:
    """By the module that will hold them: each constant, and the feature that defines it."""
    features = {
        "Chef::RunList": "chef/run_list",
        "Chef::Provider::Requirements": "chef/provider/requirements",
        "Chef::Mixin::Template": "chef/mixin/template",
        "Erubis": "erubis",
        **NODE_AUTOLOADS,
        **library.AUTOLOADS,
    }
    for entry in BUILT_INS:
        names = [
            f"Chef::Resource::{entry.ruby_class}",
            *(f"Chef::Provider::{each}" for each in entry.providers),
        ]
        features.update({name: BUILT_IN_FEATURE + name for name in names})
    by_holder: dict[str, dict[str, str]] = {}
    for path, feature in features.items():
        holder, _, name = path.rpartition("::")
        by_holder.setdefault(holder or "Object", {})[name] = feature
    return by_holder
