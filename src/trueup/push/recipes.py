"""Pushes a recipe or a run list. Cookbooks are Ruby, so a trueup that is installed on the host runs them."""

import os
from collections.abc import Iterable

from trueup.ansible.connection import Connection
from trueup.chef.cookbooks.cookbook import Cookbook, metadata_file
from trueup.chef.cookbooks.shelf import cookbook_folders
from trueup.chef.local import LocalChef, beside
from trueup.chef.run import home_of
from trueup.dialect.run import Observer
from trueup.model.diagnostics import UnsupportedError
from trueup.model.values import Json
from trueup.push.archives import Archive, files_under
from trueup.push.host_push import INSTALL_HINT, HostPush
from trueup.push.session import Listener, Session

_ENTRY = "trueup.push.installed:converge_recipes"


class Kitchen:
    """The code that is pushed. Hosts' threads share it. Each file keeps its path, below the archive's top."""

    def __init__(self, job: LocalChef) -> None:
        self.job = job
        folders = {
            "role_paths": job.role_paths or beside(job, "roles"),
            "environment_paths": job.environment_paths or beside(job, "environments"),
            "node_paths": job.node_paths or beside(job, "nodes"),
            "data_bag_paths": job.data_bag_paths,  # every host gets them, so only when they are named
        }
        files = [path for tops in folders.values() for top in tops for _, path in files_under(top, [""])]
        files += [
            path
            for shelf in job.cookbook_paths
            for each in cookbook_folders(shelf)
            for path in Cookbook(each).all_files()
        ]
        files += [*filter(None, [job.attributes_file]), *_recipe_files(job.recipe_file)]
        self.archive = Archive({os.path.abspath(path)[1:]: path for path in files})
        places = {**folders, "cookbook_paths": job.cookbook_paths}
        self.payload = {
            "code": self.archive.digest,
            "folders": {name: list(map(os.path.abspath, paths)) for name, paths in places.items()},
            "files": {
                name: os.path.abspath(path)
                for name in ("recipe_file", "attributes_file")
                if (path := getattr(job, name))
            },
            "settings": {
                name: getattr(job, name)
                for name in ("run_list", "environment", "cloud_metadata", "lock_wait")
            },
            "options": {"noop": job.options.noop, "diff": job.options.diff},
            "secret": _read(job.secret_file) if job.secret_file else None,
        }


class RecipePush(HostPush):
    def __init__(
        self, kitchen: Kitchen, connection: Connection, session: Session, observer: Observer
    ) -> None:
        super().__init__(connection, session, kitchen.job.options, observer)
        self._kitchen = kitchen

    def _perform(self) -> Json:
        if obstacle := self._obstacle():
            message = f"nothing was changed: recipes need all of trueup on the host, but {obstacle}"
            raise UnsupportedError(message, hint=INSTALL_HINT)
        listener = Listener(self._hear, self._kitchen.archive.answer)
        payload = {**self._kitchen.payload, "node": self._name}
        return self._session.call(_ENTRY, payload, self._become, installed=True, listener=listener)


def _recipe_files(recipe: str | None) -> Iterable[str]:
    """Its whole cookbook; or if it has none, only the templates and files beside it."""
    if recipe is None:
        return ()
    home = Cookbook(home_of(recipe))
    if metadata_file(home.path):
        return [recipe, *home.all_files()]
    return [recipe, *home.files_under("templates"), *home.files_under("files")]


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read()
