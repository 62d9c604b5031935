"""Actions that carry files between the controller and a host."""

import base64
import codecs
import hashlib
import io
import json
import os
import shlex
import stat
from collections.abc import Iterator

from trueup.ansible import search
from trueup.ansible.actions.job import Job
from trueup.ansible.modules.call import Outcome, Upload
from trueup.ansible.templating.files import SYNTAX_OPTIONS
from trueup.ansible.values import Variables, as_json
from trueup.host.files import read_file, replace_file
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Event
from trueup.model.values import Json

_SENT_UNASKED = 64 * 1024  # bytes; for less, a second round trip would cost more than the data


def template(job: Job) -> Outcome:
    if job.arguments.get("content") is not None:
        raise TrueupError("template takes no 'content'")
    path = search.require(job.templar.folders, "templates", job.required("src"))
    options = {name: value for name, value in job.arguments.items() if name in SYNTAX_OPTIONS}
    options |= {name: job.flag(name) for name in options if name.endswith("_blocks")}
    if "newline_sequence" in options:
        options["newline_sequence"] = codecs.decode(str(options["newline_sequence"]), "unicode-escape")
    text = str(job.templar.render_file(path, options, job.required("dest")))
    try:
        data = text.encode(str(job.arguments.get("output_encoding") or "utf-8"), "surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise TrueupError(f"'output_encoding' does not fit: {error}") from None
    arguments = _with_mode_of(path, job.but("src", "output_encoding", *SYNTAX_OPTIONS))
    return _upload(job, "copy", arguments, os.path.basename(path), data)


def copy(job: Job) -> Outcome:
    destination, content = str(job.required("dest")), job.arguments.get("content")
    if content is not None:
        if job.arguments.get("src") or destination.endswith("/"):
            raise TrueupError("with 'content', copy takes no 'src', and 'dest' must be a file")
        text = json.dumps(as_json(content)) if isinstance(content, (dict, list)) else str(content)
        arguments = job.but("content", "src", "decrypt", "remote_src")
        return _upload(job, "copy", arguments, "", text.encode(errors="surrogateescape"))
    if job.flag("remote_src"):
        return job.run("copy", job.but("decrypt"))
    source = str(job.required("src"))
    path = search.require(job.templar.folders, "files", source)
    if not os.path.isdir(path):
        return _send_file(job, "copy", path, job.but("src", "local_follow"))
    top = destination if source.endswith("/") else os.path.join(destination, os.path.basename(path))
    result: dict[str, Json] = {"changed": False, "dest": destination, "src": path}
    events: list[Event] = []
    for outcome in _send_tree(job, path, top):
        events += outcome.events
        result["changed"] |= bool(outcome.result.get("changed"))
        if outcome.result.get("failed"):
            return Outcome(outcome.result | result, events)
    return Outcome(result, events)


def _send_tree(job: Job, source: str, destination: str) -> Iterator[Outcome]:
    yield job.run("file", {"path": destination, "state": "directory", **_folder_access(job, destination)})
    of_files = job.but("src", "local_follow", "directory_mode") | {"dest": f"{destination.rstrip('/')}/"}
    for name in sorted(os.listdir(source)):
        path, target = os.path.join(source, name), os.path.join(destination, name)
        if os.path.islink(path) and not job.flag("local_follow", default=True):
            yield job.run("file", {"path": target, "src": os.readlink(path), "state": "link", "force": True})
        elif os.path.isdir(path):
            yield from _send_tree(job, path, target)
        else:
            yield _send_file(job, "copy", path, of_files)


def _folder_access(job: Job, folder: str) -> Variables:
    """If `dest` itself exists, it keeps its owner and mode."""
    is_dest = os.path.normpath(folder) == os.path.normpath(job.arguments["dest"])
    if is_dest and job.run("stat", {"path": folder}).result.get("stat", {}).get("exists"):
        return {}
    names = {"owner": "owner", "group": "group", "directory_mode": "mode"}
    return {name: job.arguments[given] for given, name in names.items() if given in job.arguments}


def assemble(job: Job) -> Outcome:
    if job.flag("remote_src", default=True):
        return job.run("assemble", job.arguments)
    from trueup.ansible.modules.files.assemble import assembled  # it brings the engine with it

    loader, decrypt = job.templar.shared.loader, job.flag("decrypt", default=True)
    data = assembled(
        search.require(job.templar.folders, "files", job.required("src")),
        lambda path: loader.read(path, decrypt=decrypt)[0],
        regexp=job.arguments.get("regexp") or "",
        delimiter=job.arguments.get("delimiter") or "",
        ignore_hidden=job.flag("ignore_hidden"),
    )
    arguments = job.but("src", "remote_src", "regexp", "delimiter", "ignore_hidden", "decrypt")
    return _upload(job, "copy", arguments, "", data)


def unarchive(job: Job) -> Outcome:
    if job.flag("remote_src") or not job.flag("copy", default=True):
        return job.run("unarchive", job.but("copy", "decrypt") | {"remote_src": True})
    path = search.require(job.templar.folders, "files", job.required("src"))
    return _send_file(job, "unarchive", path, job.but("src", "copy"))


def script(job: Job) -> Outcome:
    line = io.StringIO(str(job.required("cmd", "_raw_params")))
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    path = search.require(job.templar.folders, "files", words.get_token() or "")
    return _send_file(job, "script", path, job.but("cmd") | {"_raw_params": line.read().strip()})


def fetch(job: Job) -> Outcome:
    job.accept("src", "dest", "flat", "fail_on_missing", "validate_checksum")
    if job.check:
        return Outcome({"skipped": True, "msg": "fetch does not run in check mode"})
    source, path = str(job.required("src")), _fetched_path(job)
    read = job.run("slurp", {"src": source}).result
    if read.get("failed"):
        return Outcome({**read, "failed": job.flag("fail_on_missing", default=True)})
    data = base64.b64decode(read["content"])
    if changed := read_file(path) != data:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        replace_file(path, data)
    return Outcome({"changed": changed, "dest": path, "file": source, "checksum": _checksum(data)})


def _fetched_path(job: Job) -> str:
    source, destination = str(job.required("src")), os.path.expanduser(job.required("dest"))
    folder = os.path.join(job.templar.folders[-1], destination)
    if job.flag("flat"):
        return os.path.join(folder, os.path.basename(source)) if destination.endswith("/") else folder
    # The source may come from the host, which must not choose a place outside its own folder.
    return os.path.join(
        folder, job.templar.raw("inventory_hostname"), os.path.normpath(f"/{source}").lstrip("/")
    )


def _send_file(job: Job, module: str, path: str, arguments: Variables) -> Outcome:
    data, secret = job.templar.shared.loader.read(path, decrypt=job.flag("decrypt", default=True))
    wanted = {name: value for name, value in _with_mode_of(path, arguments).items() if name != "decrypt"}
    return _upload(job._replace(diff=job.diff and not secret), module, wanted, os.path.basename(path), data)


def _with_mode_of(path: str, arguments: Variables) -> Variables:
    if arguments.get("mode") != "preserve":
        return arguments
    return {**arguments, "mode": f"0{stat.S_IMODE(os.stat(path).st_mode):03o}"}


def _upload(job: Job, module: str, arguments: Variables, name: str, data: bytes) -> Outcome:
    call, upload = job.call(module, arguments), Upload(name, _checksum(data), None)
    if len(data) > _SENT_UNASKED and not (outcome := job.send(call._replace(upload=upload))).needs_upload:
        return outcome
    return job.send(call._replace(upload=upload._replace(data=base64.b64encode(data).decode())))


def _checksum(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()
