"""What the compiler asks of modules' Ruby. A name that no module has costs no import of the interpreter."""

from __future__ import annotations

from trueup.puppet.context import Context, Function
from trueup.puppet.resource_type import ResourceType
from trueup.puppet.rubyapi.library_path import find_plugin, library_folders, probable_owners


def find_function(scope: Context, name: str) -> Function | None:
    """A function that needs Ruby: a module's own, of either API, or one that renders ERB."""
    if name in ("template", "inline_template"):
        from trueup.puppet.rubyapi import templates

        return templates.template if name == "template" else templates.inline_template
    path = _function_file(scope, name)
    if path is None:
        return None
    if path.endswith(f"/parser/functions/{name}.rb"):
        from trueup.puppet.rubyapi.legacy_functions import load_legacy_function

        return load_legacy_function(scope, name, path)
    from trueup.puppet.rubyapi.modern_functions import ModernFunction

    return ModernFunction(scope, name, path)


def find_resource_type(scope: Context, name: str) -> ResourceType | None:
    path = type_file(scope, name)
    if path is None:
        return None
    from trueup.puppet.rubyapi.declarations import declared_type

    return declared_type(scope, name, path)


def type_file(scope: Context, name: str) -> str | None:
    return None if "::" in name else find_plugin(scope, f"puppet/type/{name}.rb", *probable_owners(name))


def _function_file(scope: Context, name: str) -> str | None:
    modern = f"puppet/functions/{name.replace('::', '/')}.rb"
    namespace, is_qualified, _ = name.partition("::")
    if not is_qualified:
        folders = library_folders(scope, scope.module_name, *probable_owners(name))
        files = (modern, f"puppet/parser/functions/{name}.rb")
        paths = (f"{folder}/{file}" for folder in folders for file in files)
        return next((path for path in paths if scope.recorder.kind(path)), None)
    module = scope.modules.get(namespace)
    root = module.path if module else scope.environment.root
    return f"{root}/lib/{modern}" if root and scope.recorder.kind(f"{root}/lib/{modern}") else None
