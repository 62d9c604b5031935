"""Who is named, given what the kernel reports."""

import os

import pytest

from trueup.model.report import Culprit
from trueup.watch import witness
from trueup.watch.kernel import DirectoryId

PROCESSES = {
    -1: Culprit(-1, "vim", "vim f", "root", "ada"),
    -2: Culprit(-2, "chmod", "chmod 600 f", "root", "ada"),
    -3: Culprit(-3, "touch", "touch f", "root", "bob"),
    -4: Culprit(-4),
}


class Kernel:
    descriptor = -1

    def __init__(self):
        self.pids = []

    def add(self, directory, _mask):
        return DirectoryId(0, directory.encode())

    def events(self):
        return [(pid, DirectoryId(0, b"/etc"), "f") for pid in self.pids]


@pytest.fixture
def named(monkeypatch):
    kernel = Kernel()
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(witness, "Fanotify", lambda: kernel)
    monkeypatch.setattr(witness, "describe_process", PROCESSES.get)

    def after(pids, *, moved=False):
        made = witness.Witness(lambda _: True, enabled=True)
        made.observe("/etc", 0)
        if moved:
            made.release("/etc")
        kernel.pids = pids
        made.listen()
        culprit = made.culprit(["/etc/f"])
        return culprit and culprit.program

    return after


@pytest.mark.parametrize(
    ("pids", "program"),
    [([-1, -1], "vim"), ([-1, -2], "chmod"), ([-1, -3], None), ([-4, -3], None), ([-1, -3, -3], None)],
)
def test_one_of_several_processes_is_named_only_if_all_are_one_person_s(named, pids, program):
    assert named(pids) == program


def test_work_in_a_directory_that_was_moved_away_is_not_blamed(named):
    assert named([-1], moved=True) is None
