"""Ruby's regular expressions, YAML and JSON for the built-in types, loaded only when one of them asks."""

from collections.abc import Callable

from trueup.model.values import Value


class LazyRubyFormats:
    def matcher(self, pattern: str) -> Callable[[str], bool]:
        from trueup.ruby.formats import regexps

        compiled = regexps.pattern(pattern)
        compiled.check()
        return lambda text: compiled.search(text) is not None

    def load_yaml(self, text: str) -> Value:
        from trueup.ruby.formats.yaml_load import load

        return load(text, "a fragment")

    def dump_yaml(self, value: Value) -> str:
        from trueup.ruby.formats.yaml_dump import dump

        return dump(value)

    def dump_json(self, value: Value, *, pretty: bool) -> str:
        from trueup.ruby.formats.json_text import generate, pretty_generate

        return pretty_generate(value) if pretty else generate(value)
