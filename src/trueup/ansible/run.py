"""Runs a playbook."""

import contextlib
import re
import time
from collections.abc import Callable, Iterator

from trueup.ansible.actions.control import ask
from trueup.ansible.connection import Connection
from trueup.ansible.playbook import keywords
from trueup.ansible.playbook.model import Context, Invocation, Play, Step, Task
from trueup.ansible.playbook.plays import load_playbook
from trueup.ansible.playbook.project import Project
from trueup.ansible.playbook.steps import Steps
from trueup.ansible.running.batch import Batch, Ending, InParallel, OnDone, Stage
from trueup.ansible.running.execution import Means
from trueup.ansible.running.hosts import Fleet, Host, Sessions
from trueup.ansible.running.scopes import Scopes
from trueup.ansible.running.selection import TaskSelection, batches, in_order
from trueup.ansible.running.settings import HostOutcome, Observer, PlaybookRun
from trueup.ansible.templating.collection_filters import flatten
from trueup.ansible.templating.templar import Templar, Templates
from trueup.ansible.values import as_flag, as_list, as_mapping, check_variable_name
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.target import Target


def run_playbook(
    run: PlaybookRun,
    open_target: Callable[[Connection], Target],
    observer: Observer,
    on_done: OnDone = lambda *_: None,
) -> dict[str, HostOutcome]:
    """Raises TrueupError, having changed nothing, if the playbook cannot be loaded."""
    started, config = time.perf_counter(), run.config
    run = run._replace(
        keywords={**config.keywords, **run.keywords},
        tags=run.tags | config.tags,
        skip_tags=run.skip_tags | config.skip_tags,
    )
    with (
        _threads(run.forks) as in_parallel,
        contextlib.closing(Sessions(open_target, run.state_dir)) as sessions,
    ):
        performance = _Performance(run, sessions, observer, in_parallel, on_done)
        performance.play_all()
    outcomes = {}
    for name, host in performance.cast.items():
        report = host.ledger.report
        report.completed = not (host.unreachable or host.cut_short)
        report.timings["total"] = time.perf_counter() - started
        outcomes[name] = HostOutcome(report, host.unreachable, host.ledger.counts)
    return outcomes


@contextlib.contextmanager
def _threads(count: int) -> Iterator[InParallel]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(max(1, count))
    try:
        yield lambda work, hosts: pool.map(work, hosts) if len(hosts) > 1 else map(work, hosts)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Performance:
    def __init__(
        self,
        run: PlaybookRun,
        sessions: Sessions,
        observer: Observer,
        in_parallel: InParallel,
        on_done: OnDone,
    ) -> None:
        self._run = run
        self._sessions = sessions
        self._observer = observer
        self._in_parallel = in_parallel
        self._on_done = on_done
        self._vault = run.inventory.loader.vault
        templates = Templates(
            run.inventory.loader,
            observer.on_message,
            run.config.ansible_managed,
            check=run.check,
            inert=run.inert,
        )
        self._project = Project(templates, run.config, run.extra_variables, alone=run.pulled)
        self._fleet = Fleet(run, templates, observer)
        self._selection = TaskSelection(run.tags, run.skip_tags, run.start_at_task)
        self.cast: dict[str, Host] = {}  # the hosts that a play was meant for

    def play_all(self) -> None:
        run = self._run
        for warning in run.config.warnings:
            self._observer.on_message(warning)
        plays = load_playbook(run.path, self._project, Context(keywords=run.keywords))
        if run.limit and not run.inventory.select(run.limit):
            raise TrueupError(f"no host matches the limit '{run.limit}'")
        patterns = {str(play.written["hosts"]) for play in plays}
        if (
            run.here
            and not run.pulled
            and len(patterns) == 1
            and re.fullmatch(r"[\w.-]+", only := patterns.pop())
        ):
            # The one group that every play names is what was meant.
            run.inventory.add_host(run.here, "all" if run.inventory.select(only) else only)
        try:
            for play in plays:
                self._perform(play)
        except Ending as ending:
            self._cut_short(Diagnostic(f"the playbook was stopped: {ending.reason}"))
        except TrueupError as error:
            error.message, error.location = self._vault.clean(error.message), error.location or play.location
            if not any(host.ledger.report.resources for host in self.cast.values()):
                raise
            self._cut_short(error.diagnostic)
        if not self.cast:  # a drift check must not pass because its inventory came out empty
            whom = "this host" if run.here else "any host of the inventory"
            raise TrueupError(
                f"no play is for {whom}", hint="`hosts` must name a host, or a group that has one"
            )
        if self._selection.start_at:
            raise TrueupError(f"there is no task '{run.start_at_task}' to start at")

    def _cut_short(self, problem: Diagnostic) -> None:
        survivors = [host for host in self.cast.values() if not host.lost]
        for host in survivors:
            host.cut_short = True
            host.ledger.abort(problem)
        if survivors:
            self._observer.on_message(problem)

    def _perform(self, play: Play) -> None:
        run, scopes = self._run, Scopes(play, self._project, self._fleet, self._run)
        self._prompt(play, scopes)
        templar = scopes.templar(play.context, None)
        pattern = [str(each) for each in flatten([templar.render(play.written["hosts"])])]
        title = self._vault.clean(str(templar.render(play.written.get("name")) or ",".join(pattern)))
        self._observer.on_heading("PLAY", title)
        names = run.inventory.select(pattern, run.limit)
        if run.here and names:
            names = [run.here]  # which also answers to `localhost`
        if not names:
            self._observer.on_message(
                Diagnostic(f"no host matches '{','.join(pattern)}'", play.location, "warning")
            )
        everyone = list(
            map(self._fleet.host, in_order(names, templar.render(play.written.get("order", "inventory"))))
        )
        for host in everyone:
            self.cast[host.name] = host
            host.ended, host.notified, host.finished_roles = False, set(), set()
        means, steps = Means(run, scopes, self._fleet, self._sessions), Steps(self._project, play)
        stage = Stage(
            play,
            title,
            everyone,
            means,
            steps,
            self._selection,
            self._observer,
            self._in_parallel,
            self._on_done,
        )
        serial = run.serial or templar.render(play.written.get("serial"))
        for hosts in batches([host for host in everyone if not host.lost], serial):
            try:
                Batch(stage, hosts).run(self._gathering(play, templar))
            except Ending as ending:
                if ending.extent == "playbook":
                    raise
                if ending.extent == "play":
                    return

    def _gathering(self, play: Play, templar: Templar) -> list[Step]:
        written = play.written
        if not as_flag(
            templar.render(written.get("gather_facts", self._run.config.gather_facts)), "'gather_facts'"
        ):
            return []
        arguments = {
            name: written[name]
            for name in ("fact_path", "gather_subset", "gather_timeout")
            if name in written
        }
        context = play.context.within({} if play.context.tags else {"tags": "always"})
        return [Task("Gathering Facts", Invocation("gather_facts", arguments), context, play.location)]

    def _prompt(self, play: Play, scopes: Scopes) -> None:
        for entry in as_list(play.written.get("vars_prompt")):
            prompt = as_mapping(entry, "an entry of vars_prompt")
            keywords.check(prompt, ("name", "prompt", "default", "private", "unsafe"), "vars_prompt")
            name = check_variable_name(prompt.get("name"))
            private = as_flag(prompt.get("private", True), "'private'")
            if name not in self._run.extra_variables:
                answer = ask(str(prompt.get("prompt", name)), hidden=private)
                scopes.prompted[name] = answer or prompt.get("default", answer)
                self._vault.hide(answer if private else None)
