"""The playbooks that run under both tools, and each task's status in the form that was recorded."""

import json
import re
from pathlib import Path

from trueup.model import report_wire

CASES = Path(__file__).parent / "cases"
CALLBACK = Path(__file__).parent / "callback"
RECORDED = CASES / "recorded.json"
RUNS = {
    "templating": ["templating.yml"],
    "roles": ["roles.yml", "-e", "given=extra"],
    "flow": ["flow.yml"],
    "tags": ["tags.yml", "--tags", "wanted", "--skip-tags", "unwanted"],
    "no tags": ["tags.yml"],
    "many hosts": ["many_hosts.yml"],
    "idioms": ["idioms.yml"],
    "fatal errors": ["fatal.yml"],
    "files": ["files.yml"],
    "files in check mode": ["files.yml", "--check"],
}
END_STATE = "find . -mindepth 1 -printf '%p %y %m\\n' -type f -exec sha1sum {} + | LC_ALL=C sort"


def arguments(name, work):
    return [*RUNS[name], "-i", "hosts.ini", "--vault-password-file", "password", "-e", f"work={work}"]


def statuses(document):
    """From what `--report` wrote."""
    reports = map(report_wire.from_wire, [document] if "report_format" in document else document.values())
    return {
        report.host: lines
        for report in reports
        if (lines := [_line(each, report) for each in report.resources])
    }


def _line(result, report):
    logs = [entry for entry in report.logs if entry.source == str(result.ref)]
    title = re.sub(r" \(\d+\)$", "", result.ref.title)
    if result.failed or any(entry.message.startswith(("ignored:", "rescued:")) for entry in logs):
        return [title, "failed"]
    status = "skipped" if result.skipped else "changed" if result.changed or result.pending else "ok"
    return [title, status, *(_shown(entry.message) for entry in logs if entry.level == "notice")]


def _shown(message):
    return next(iter(json.loads(message).values())) if message.startswith("{\n") else message
