"""The library's classes, as data: nothing here is imported or loaded until a cookbook names it."""

from __future__ import annotations

from trueup.ruby.methods import Builtin

# Cookbooks compare these with the versions that they need, so they name what trueup stands in for.
CHEF_VERSION = "18.8.11"
OHAI_VERSION = "18.2.6"

_PLATFORM = "trueup.chef.library.platform:PLATFORM"
_HOST = "trueup.chef.library.host:HOST"
_SERVICES = "trueup.chef.library.host:SERVICES"
_SHELL_OUT = "trueup.chef.library.shell_out:MIXIN"
_DATA = "trueup.chef.library.data_query:DATA_QUERY"
_FORMATS = "trueup.chef.library.formats:FORMATS"
_PLATFORM_MODULES = "Architecture Cloud OS Platform PlatformFamily PlatformVersion Virtualization Windows"

CLASSES: dict[str, Builtin] = {
    "Chef": Builtin("Object", ("trueup.chef.library.settings:CHEF",)),
    "Chef::Config": Builtin("Object", ("trueup.chef.library.settings:CONFIG",)),
    "Chef::DSL::DataQuery": Builtin(None, (_DATA,)),
    "Chef::DSL::PlatformIntrospection": Builtin(None, (), ("ChefUtils",)),
    "Chef::DSL::RebootPending": Builtin(None, (_HOST,)),
    "Chef::DSL::RenderHelpers": Builtin(None, (_FORMATS,)),
    "Chef::DSL::Universal": Builtin(None, (_SHELL_OUT, _DATA, _FORMATS), ("ChefUtils",)),
    "Chef::HTTP": Builtin("Object", ("trueup.chef.library.http:HTTP",)),
    "Chef::HTTP::Simple": Builtin("Chef::HTTP"),
    "Chef::HTTP::SimpleJSON": Builtin("Chef::HTTP"),
    "Chef::JSONCompat": Builtin("Object", ("trueup.chef.library.formats:JSON_COMPAT",)),
    "Chef::Log": Builtin("Object", ("trueup.chef.library.settings:LOG",)),
    "Chef::Mixin::ShellOut": Builtin(None, (_SHELL_OUT,)),
    "Chef::Mixin::Which": Builtin(None, (_HOST,)),
    "Chef::Node": Builtin("Object", ("trueup.chef.library.data_query:NODE",)),
    "Chef::Platform": Builtin("Object"),
    "Chef::Platform::ServiceHelpers": Builtin(None, (_SERVICES, _HOST)),
    "Chef::Search": Builtin("Object"),
    "Chef::Search::Query": Builtin("Object", ("trueup.chef.library.data_query:QUERY",)),
    "Chef::Sources": Builtin(None, ("trueup.chef.library.data_query:SOURCES",)),
    "Chef::Util": Builtin("Object"),
    "ChefConfig": Builtin(None),
    "ChefUtils": Builtin(None, (_PLATFORM, _HOST)),
    "ChefUtils::DSL": Builtin(None),
    **{f"ChefUtils::DSL::{name}": Builtin(None, (_PLATFORM,)) for name in _PLATFORM_MODULES.split()},
    **{
        f"ChefUtils::DSL::{name}": Builtin(None, (_HOST,))
        for name in ("DefaultPaths", "Introspection", "Which")
    },
    "ChefUtils::DSL::Service": Builtin(None, (_SERVICES, _HOST)),
    "Mixlib": Builtin(None),
    "Mixlib::Runner": Builtin(None, ("trueup.chef.library.shell_out:RUNNER",)),
    "Trueup": Builtin(None),
    "Trueup::Network": Builtin(None, ("trueup.dialect.ruby_network:NETWORK",)),
}

_FEATURES = {
    "chef/data_bag": "Chef::DataBag Chef::DataBagItem Chef::EncryptedDataBagItem",
    "chef/role": "Chef::Role Chef::Environment",
    "chef/digester": "Chef::Digester",
    "chef/mixin/checksum": "Chef::Mixin::Checksum",
    "chef/mixin/convert_to_class_name": "Chef::Mixin::ConvertToClassName",
    "chef/util/file_edit": "Chef::Util::FileEdit",
    "chef/util/path_helper": "Chef::Util::PathHelper ChefConfig::PathHelper",
    "chef/util/selinux": "Chef::Util::Selinux",
    "chef/version_constraint": "Chef::Version Chef::VersionConstraint",
    "chef-utils/dist": "ChefUtils::Dist",
    "chef-utils/version_string": "ChefUtils::VersionString Chef::VersionString",
    "mixlib/shellout": "Mixlib::ShellOut",
}
AUTOLOADS: dict[str, str] = {name: feature for feature, names in _FEATURES.items() for name in names.split()}
