"""The entry point: one Chef run on this host."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.chef import run_lists
from trueup.chef.cookbooks.cookbook import Cookbook, metadata_file
from trueup.chef.cookbooks.shelf import Shelf
from trueup.chef.interpreter import ChefRuby
from trueup.chef.ledger import Ledger
from trueup.chef.run_lists import Expansion, Item, split_recipe
from trueup.chef.runner import Runner
from trueup.chef.settings import DEFAULT_ENVIRONMENT, ChefRun
from trueup.dialect.run import Run
from trueup.engine.driver import Driver
from trueup.engine.run import Engine
from trueup.engine.settings import Options, Services
from trueup.engine.walk import RunStopped
from trueup.host import commands
from trueup.model.diagnostics import TrueupError, explain
from trueup.model.refs import Ref
from trueup.model.report import LogEntry, ResourceResult


def converge(settings: ChefRun, run: Run, engine: Engine) -> dict[str, Any] | None:
    """Fills in the run's report, whatever goes wrong. Gives the node, if the recipes could be loaded."""
    session = _Session(settings, run)
    rt = session.rt
    if settings.environment != DEFAULT_ENVIRONMENT:
        run.report.environment = settings.environment
    try:
        with session.driver:
            if not session.converge():
                return None
    finally:
        rt.host.finish()
        rt.host.noop = run.options.noop
    if settings.watch:
        from trueup.chef.standing import keep

        run.standing = keep(session.runner, run, engine, session.services)
    return rt.node.summary()


def is_rehearsal(options: Options) -> bool:
    """Under noop, or while the whole host is paused."""
    return options.noop or bool(options.hold and options.hold(ResourceResult(Ref("Recipe", ""))))


class _Session:
    def __init__(self, settings: ChefRun, run: Run) -> None:
        self._run = run
        self.services = Services(
            settings.facts, on_log=self._pass_on, run=self._run_command, before_change=self._before_change
        )
        self.driver = Driver(settings.state_dir, self.services, run.options)
        run.secrets = self.driver.redactor
        ledger = Ledger(run, self.driver.redactor)
        self.rt = ChefRuby(settings, self._log, self.driver)
        self.runner = self.rt.runner = Runner(self.rt, run, self.driver, ledger)

    def converge(self) -> bool:
        rt, run = self.rt, self._run
        rt.host.noop = is_rehearsal(run.options)
        try:
            with run.timing("config_retrieval"), rt.guard():
                try:
                    self.runner.debts.open()
                    _compile(rt)
                except OSError as unreadable:  # which the guard would take for a fault of our Ruby
                    raise TrueupError(explain(unreadable).message) from None
        except TrueupError as error:
            self._report(error)
            return False
        is_cut_short = False
        try:
            with run.timing("catalog_application"), rt.guard():
                self.runner.converge(rt.root)
            run.report.completed = True
        except TrueupError as error:
            is_cut_short = isinstance(error, RunStopped)
            self._report(error)
            self._list_the_rest()
        self.runner.debts.close(is_cut_short=is_cut_short)
        return True

    def _report(self, error: TrueupError) -> None:
        if self.runner.report_failure(error):
            self._run.report.completed = True
            return
        problem = error.diagnostic
        hint = problem.hint or self.runner.doubts.here()
        self._run.say(problem._replace(message=self.driver.redactor.clean(problem.message), hint=hint))

    def _list_the_rest(self) -> None:
        """As in Chef, a failure ends the run."""
        ledger = self.runner.ledger
        for resource in self.rt.root.resources if self._run.report.completed else ():
            if not (resource.is_deleted or ledger.has(resource)):
                result = ledger.describe(resource)
                result.skipped = True
                ledger.file(result)

    def _log(self, level: str, message: str) -> None:
        self.runner.ledger.log(level, message)

    def _before_change(self) -> None:
        self.runner.before_change()

    def _pass_on(self, entry: LogEntry) -> None:
        self.runner.ledger.pass_on(entry)

    def _run_command(self, command: commands.Command) -> commands.Completed:
        """What a recipe puts in ENV reaches every command, and so does its `Dir.chdir`."""
        if (directory := self.rt.state.get("directory")) is not None:
            command = command._replace(
                cwd=directory if command.cwd is None else self.rt.absolute(command.cwd)
            )
        if (variables := self.rt.state.get("environment")) is not None:
            original = self.rt.host.environment()
            changed = {name: variables.get(name) for name in {*original, *variables}}
            changed = {name: value for name, value in changed.items() if value != original.get(name)}
            command = command._replace(env={**changed, **(command.env or {})})
        return commands.run(command)


def _compile(rt: ChefRuby) -> None:
    settings = rt.settings
    home = home_of(settings.recipe_file) if settings.recipe_file else None
    is_whole = home is not None and metadata_file(home) is not None
    beside = [os.path.dirname(home), home] if home and is_whole else []
    shelf = Shelf([*beside[:1], *settings.cookbook_paths, *beside[1:]], rt)
    expansion = _expand(rt)
    own = None if home is None else shelf.at(home) if is_whole else Cookbook(home)
    names = {split_recipe(recipe)[0]: place for recipe, place in expansion.recipes.items()}
    names |= {own.name: None} if own and is_whole else {}
    cookbooks = shelf.in_load_order(names, expansion.pins)
    rt.node.assign("automatic", {"cookbooks": {each.name: {"version": each.version} for each in cookbooks}})
    rt.loader.load(cookbooks)
    for recipe, place in expansion.recipes.items():
        with run_lists.placed_at(place), rt.guard():
            rt.loader.include_recipe(recipe, rt.root)
    if own and settings.recipe_file:
        rt.cookbooks.setdefault(own.name, own)
        name = os.path.basename(settings.recipe_file).removesuffix(".rb")
        if f"{own.name}::{name}" not in rt.loader.recipes:
            rt.loader.recipes.append(f"{own.name}::{name}")
            rt.loader.run_recipe(settings.recipe_file, own.name, name, rt.root)


def home_of(recipe_file: str) -> str:
    """Where a single recipe's templates and files are: its cookbook, or else the folder that it is in."""
    folder = os.path.dirname(os.path.abspath(recipe_file))
    return os.path.dirname(folder) if os.path.basename(folder) == "recipes" else folder


def _expand(rt: ChefRuby) -> Expansion:
    """Also gives the node the attributes that come from outside the cookbooks."""
    settings, node = rt.settings, rt.node
    node.run_list = [str(Item.parse(text)) for text in settings.run_list]
    environment = run_lists.read_policy(rt, "environment", settings.environment, settings.environment_paths)
    expansion = run_lists.expand(
        node.run_list,
        settings.environment,
        lambda name: run_lists.read_policy(rt, "role", name, settings.role_paths),
    )
    expansion.pins += environment.pins
    node.assign("normal", {"tags": []}, settings.attributes)
    for prefix, policies in (("env", [environment]), ("role", expansion.policies)):
        node.assign(f"{prefix}_default", *(each.defaults for each in policies))
        node.assign(f"{prefix}_override", *(each.overrides for each in policies))
    node.assign("automatic", _standing_facts(settings, list(expansion.recipes), expansion.roles))
    return expansion


def _standing_facts(settings: ChefRun, recipes: Sequence[str], roles: Sequence[str]) -> Mapping[str, Any]:
    full_names = ["::".join(split_recipe(recipe)) for recipe in recipes]
    spellings = [each for name in full_names for each in (name.removesuffix("::default"), name)]
    return {
        "name": settings.node_name,
        "chef_environment": settings.environment,
        "roles": list(roles),
        "recipes": list(dict.fromkeys(spellings)),
        "expanded_run_list": list(dict.fromkeys(full_names)),
    }
