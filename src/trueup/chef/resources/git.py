"""The resource `git`."""

from __future__ import annotations

import os
import urllib.parse
from collections.abc import Sequence

from trueup.chef.declarations import PathProp, Prop, spelled
from trueup.chef.resources.adapter import ANY_ACCESS, Adapter, account_of, flag
from trueup.host.checkouts import Checkout, Revision
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError


class Git(Adapter):
    """A checkout of a branch, a tag or a commit. One that is at the right commit is not fetched."""

    default_action = "sync"

    destination = PathProp("String", "Where it is.", name_property=True)
    repository = Prop("String", "Where it comes from.", required=True, aliases=("repo",))
    revision = Prop("String", "A branch, a tag or a commit.", default="HEAD", aliases=("branch", "reference"))
    checkout_branch = Prop("String", "The local branch. By default the repository's, or none.")
    remote = Prop("String", "What the repository is called there.", default="origin")
    additional_remotes = Prop("Hash", "More repositories, by name.", default={})
    depth = Prop("Integer", "How many commits to fetch.")
    enable_submodules = flag("Whether submodules are checked out too.")
    enable_checkout = flag("If false, a new clone stays on the repository's default branch.", default=True)
    user = Prop("String Integer", "Who runs git.")
    group = Prop("String Integer", "With which group.")
    environment = Prop("Hash", "More environment variables for git.", aliases=("env",))
    ssh_wrapper = Prop("String", "Sets GIT_SSH.")
    timeout = Prop("Integer", "Seconds after which each git command is ended.")

    def action_sync(self) -> None:
        """Clones it, or moves it to the revision. Local changes are then lost."""
        checkout = self._checkout()
        if not checkout.exists():
            self.action_checkout()
            return
        revision = checkout.resolve(self.revision or "HEAD", prefer_tag=True)
        if revision.commit != checkout.ask("rev-parse", "HEAD"):
            self._set_remote(checkout, checkout.remote, checkout.repository)
            self.job.perform(f"moved to {revision.commit}", lambda: self._switch(checkout, revision))
        self._add_remotes(checkout)

    def action_checkout(self) -> None:
        """Clones it, if the destination is missing or empty."""
        checkout = self._checkout()
        if os.path.exists(checkout.path) and os.listdir(checkout.path):
            return
        if not os.path.isdir(os.path.dirname(checkout.path)):
            raise TrueupError(f"the directory {os.path.dirname(checkout.path)} does not exist")
        revision = checkout.resolve((self.enable_checkout and self.revision) or "HEAD", prefer_tag=True)

        def clone() -> None:
            checkout.clone(revision)
            self._switch(checkout, revision)

        self.job.perform(f"cloned at {revision.commit}", clone)
        if not self.job.noop:
            self._add_remotes(checkout)

    def action_export(self) -> None:
        """The same, and removes its `.git`."""
        self.action_checkout()
        history = ANY_ACCESS.file(f"{self.destination}/.git", ensure="absent", force=True, backup="false")
        self.job.converge([history], watch=False)

    def _checkout(self) -> Checkout:
        if any((word or "").startswith("-") for word in (self.revision, self.remote, self.checkout_branch)):
            raise TrueupError("a revision, a remote or a branch cannot start with '-'")
        if (self.revision or "").startswith("origin/"):  # which would stay where the clone last saw it
            raise TrueupError("'revision' must name the branch without 'origin/'")
        if password := urllib.parse.urlsplit(self.repository).password:
            self.job.rt.learn_secret(password)
        return Checkout(
            self._git, self.repository, os.path.abspath(self.destination), self.remote, self.depth
        )

    def _git(self, arguments: Sequence[str], cwd: str | None) -> Completed:
        variables = {"GIT_TERMINAL_PROMPT": "0"}
        if self.user is not None:
            variables["HOME"] = account_of(self.user).pw_dir
        if self.ssh_wrapper:
            variables["GIT_SSH"] = self.ssh_wrapper
        variables.update({name: spelled(value) for name, value in (self.environment or {}).items()})
        place = cwd or ("/" if self.user is not None else None)  # ours may be closed to that user
        return self.start(Command(["git", *arguments], self.timeout, self.user, self.group, variables, place))

    def _switch(self, checkout: Checkout, revision: Revision) -> None:
        checkout.switch(revision, self.checkout_branch or revision.branch)
        if self.enable_submodules:
            checkout.update_submodules()

    def _add_remotes(self, checkout: Checkout) -> None:
        for name, url in (self.additional_remotes or {}).items():
            self._set_remote(checkout, name, url)

    def _set_remote(self, checkout: Checkout, name: str, url: str) -> None:
        if (known := checkout.url_of(name)) != url:
            verb = "set-url" if known else "add"
            self.job.perform(f"remote {name} set", lambda: checkout.ask("remote", verb, "--", name, url))
