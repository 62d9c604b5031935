"""The embedding interface: one Interpreter is one Ruby process."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from types import CellType, TracebackType

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.ruby.contexts import Binding, Context, Nesting
from trueup.ruby.errors import LIBRARY_PREFIX, RubyError, current_places, locate, unwound_places
from trueup.ruby.global_variables import get_global
from trueup.ruby.methods import PRIVATE, Builtin
from trueup.ruby.operations import TemplateBuffer
from trueup.ruby.real_ruby import has_library
from trueup.ruby.runtime import Limits, Runtime
from trueup.ruby.sources import TEMPLATE_BUFFER, CodeCache, RubySyntaxError, Source
from trueup.ruby.stdlib.index import NATIVE_FEATURES, RUBY_CONSTANTS, RUBY_FEATURES, with_libraries
from trueup.ruby.values import UNSET, Proc, RArray, RObject, RString, Value
from trueup.ruby.world import World

_DEFAULT_LIMITS = Limits()


class Interpreter(Runtime):
    """Enter Ruby by `load`, `require`, `evaluate`, `render` or `call`, or within `guard`."""

    def __init__(
        self,
        cache: CodeCache,
        world: World,
        *,
        limits: Limits = _DEFAULT_LIMITS,
        classes: Mapping[str, Builtin] | None = None,
        require_hook: Callable[[Interpreter, str], bool] | None = None,
    ) -> None:
        """`require_hook` is asked first for each feature, and answers whether it has provided it."""
        super().__init__(world, limits, {**with_libraries(), **(classes or {})})
        self.cache = cache
        self.load_path = self.globals["$LOAD_PATH"] = RArray()
        self.main = self.state["main"] = RObject()
        self.singleton_class(self.main).tables = (".kernel.loading:MAIN",)
        self.object_class.autoloads = dict(RUBY_CONSTANTS)
        self._top_level = Nesting(self.object_class, None)
        self._require_hook = require_hook
        self._required: set[str] = set()

    def guard(self) -> Guard:
        """Within it, whatever goes wrong leaves as a TrueupError that names its Ruby file and line."""
        return Guard(self)

    def call(self, receiver: Value, name: str, *args: Value, block: Proc | None = None) -> Value:
        with Guard(self):
            return self.send(receiver, name, *args, block=block)

    def evaluate(
        self,
        source: str,
        file: str = "(eval)",
        line: int = 1,
        receiver: Value = UNSET,
        variables: Mapping[str, Value] | None = None,
    ) -> Value:
        with Guard(self):
            return self.run(source, file, line, self.new_binding(receiver, variables))

    def render(
        self,
        template: str,
        file: str,
        receiver: Value,
        trim_mode: str | None = "-",
        variables: Mapping[str, Value] | None = None,
    ) -> str:
        with Guard(self):
            return self.run_template(template, file, self.new_binding(receiver, variables), trim_mode).text

    def new_binding(self, receiver: Value = UNSET, variables: Mapping[str, Value] | None = None) -> Binding:
        """At the top level, or as if in a method of the receiver."""
        context = Context(self._top_level, self.object_class)
        if receiver is UNSET:
            receiver, context.visibility = self.main, PRIVATE
        else:
            context = context.inside(self.class_of(receiver))
        return Binding(
            receiver, context, None, {name: CellType(value) for name, value in (variables or {}).items()}
        )

    def run(self, text: str, file: str, line: int, binding: Binding, trim_mode: str | None = None) -> Value:
        try:
            program = self.cache.program(Source(text, file, line, trim_mode, tuple(binding.cells)))
        except RubySyntaxError as problem:
            error = self.error("SyntaxError", problem.message)
            place = (file, problem.location.line if problem.location else line, "<main>")
            error.exception.trace, error.source_line = (place, *current_places()), problem.source_line
            raise error from None
        return program(self, binding.receiver, binding.context, binding.block, binding)

    def run_template(self, template: str, file: str, binding: Binding, trim_mode: str | None) -> RString:
        binding = binding.duplicate()
        binding.cells[TEMPLATE_BUFFER] = CellType(TemplateBuffer(self))
        return RString(self.to_s(self.run(template, file, 1, binding, trim_mode or "")))

    def load(self, path: str) -> Value:
        """Runs the file, whether or not it has run before."""
        with Guard(self):
            try:
                text = self.world.read(path).decode("utf-8", "surrogateescape")
            except OSError:
                raise self._load_error(path) from None
            self._required.add(path)
            return self.run(text, path, 1, self.new_binding())

    def require(self, feature: str) -> bool:
        """Loads a library or file unless that was done before, and says whether it did so now."""
        name = feature.removesuffix(".rb").removesuffix(".so")
        if name in self._required:
            return False
        self._required.add(name)
        try:
            with Guard(self):
                return self._provide(name)
        except BaseException:
            self._required.discard(name)
            raise

    def _provide(self, name: str) -> bool:
        if (self._require_hook and self._require_hook(self, name)) or name in NATIVE_FEATURES:
            return True
        if name in RUBY_FEATURES:
            return self._load_library(RUBY_FEATURES[name])
        path = self.find_file(name + ".rb")
        if path is None and has_library(name):
            return self._note_lacking(name)
        if path is None:
            raise self._load_error(name)
        if path in self._required:
            return False
        try:
            self.load(path)
        except BaseException:
            self._required.discard(path)
            raise
        get_global(self, "$LOADED_FEATURES").append(RString(path))
        return True

    def _note_lacking(self, library: str) -> bool:
        """Many files require a library that only some of their code uses, so it is the use that fails."""
        self.lacking_libraries.append(library)
        return True

    def _load_library(self, name: str) -> bool:
        file = f"{LIBRARY_PREFIX}{name}.rb"
        if file in self._required:
            return False
        self._required.add(file)
        with open(
            os.path.join(os.path.dirname(__file__), "stdlib", f"{name}.rb"), encoding="utf-8"
        ) as source:
            self.run(source.read(), file, 1, self.new_binding())
        return True

    def find_file(self, name: str) -> str | None:
        """A file by its path, or in $LOAD_PATH."""
        if name.startswith(("/", "./", "../")):
            candidates = [self.absolute(name)]
        else:
            candidates = [self.absolute(os.path.join(self.to_s(folder), name)) for folder in self.load_path]
        return next(
            (path for path in map(os.path.normpath, candidates) if self.world.access(path, os.R_OK)), None
        )

    def absolute(self, path: str) -> str:
        if path.startswith("/") or not path:
            return path
        return os.path.join(self.state.get("directory") or self.world.directory(), path)

    def _load_error(self, name: str) -> RubyError:
        return self.error("LoadError", f"cannot load such file -- {name}", path=RString(name))


class Guard:
    """The boundary between the embedder and Ruby code."""

    def __init__(self, rt: Runtime) -> None:
        self._rt = rt

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, RubyError):
            self._describe(error)
        elif isinstance(error, TrueupError):
            locate(error, unwound_places(traceback))
        elif isinstance(error, Exception) and not _is_signal(error):
            explained = _explain(error)
            locate(explained, unwound_places(traceback))
            raise explained from (None if isinstance(explained, LimitError) else error)

    def _describe(self, error: RubyError) -> None:
        locate(error, error.exception.trace or ())
        try:
            error.message = self._rt.to_s(self._rt.send(error.exception, "message"))
        except RubyError:
            error.message = self._rt.class_name(error.exception)


def _is_signal(error: Exception) -> bool:
    """The embedder's own exceptions, such as those of its control flow, pass through Ruby untouched."""
    return type(error).__module__.startswith("trueup.")


def _explain(error: Exception) -> TrueupError:
    if isinstance(error, RecursionError):
        return LimitError("Ruby code passed the limit of nested calls (stack level too deep)")
    if isinstance(error, MemoryError):
        return LimitError("Ruby code passed the limit of this machine's memory")
    return TrueupError(f"trueup's Ruby failed on this code ({type(error).__name__}: {error})")
