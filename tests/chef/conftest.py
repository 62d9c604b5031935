import stat

import pytest

from trueup.chef.library.local_sources import LocalSources
from trueup.chef.run import converge
from trueup.chef.settings import ChefRun
from trueup.dialect.run import Observer, Run
from trueup.engine.run import Engine
from trueup.engine.settings import Options

NODE = {
    "fqdn": "web.test",
    "os": "linux",
    "platform": "ubuntu",
    "platform_version": "24.04",
    "platform_family": "debian",
}


class Kitchen:
    """Runs a recipe of the cookbook `site`, in which DIR is an empty folder."""

    def __init__(self, root, cache):
        self._cache = cache
        self._root, self.dir = root, root / "dir"
        self.dir.mkdir()
        self.add("metadata.rb", "name 'site'")
        self.add("libraries/dir.rb", f"DIR = '{self.dir}'")

    def add(self, name, text):
        path = (self._root / "cookbooks/site" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(self, recipe, *, noop=False, hold=None, **more):
        self.add("recipes/default.rb", recipe)
        state, cookbooks = str(self._root / "state"), [str(self._root / "cookbooks")]
        run = Run(
            "web.test",
            Options(noop=noop, diff=True, hold=hold),
            Observer(*[lambda news: None] * 3, lambda: False),
        )
        settings = ChefRun(state, "web.test", {}, NODE, LocalSources([]), cookbooks, ["site"])
        with Engine(state) as engine:
            converge(settings._replace(cache_dir=self._cache, **more), run, engine)
        self.standing = run.standing
        return run.report

    def printed(self, recipe, *, status=None, **more):
        """The lines that the recipe's Ruby prints."""
        report = self.run(recipe, **more)
        assert (report.status == "failed") == (status == "failed"), report.logs
        return [each.message for each in report.logs if (each.source, each.level) == ("trueup", "notice")]

    def converge(self, recipe):
        """Noop must foresee a change and make none; then one run must make it, and the next nothing."""
        before = self._snapshot()
        rehearsal = self.run(recipe, noop=True)
        assert (rehearsal.detailed_exit_code, self._snapshot()) == (2, before), rehearsal.logs
        for status in ("changed", "unchanged"):
            report = self.run(recipe)
            assert report.status == status, report.logs

    def failure(self, recipe, **more):
        report = self.run(recipe, **more)
        assert report.status == "failed"
        return "\n".join(entry.message for entry in report.logs)

    def read(self, name):
        return (self.dir / name).read_text()

    def mode(self, name):
        return stat.S_IMODE((self.dir / name).stat().st_mode)

    def _snapshot(self):
        return {path: path.lstat().st_ctime_ns for path in self.dir.rglob("*")}


@pytest.fixture
def kitchen(tmp_path, tmp_path_factory):
    return Kitchen(tmp_path, str(tmp_path_factory.getbasetemp() / "compiled-ruby"))
