"""Serve catalogs, files and certificates to trueup agents and stock Puppet agents.

The first start makes a CA. Nodes then wait for `trueup ca sign`, unless they bring a token from
`trueup ca token` or --autosign allows them.

Example:
  trueup server --code /etc/trueup/code --name config.example.com
"""

import argparse
import logging
import os
import re
import shlex
import shutil
import sys
from urllib.parse import urlsplit

from trueup.cli import options, output
from trueup.cli.server_options import add_storage_options
from trueup.model.addresses import DEFAULT_PORT
from trueup.model.diagnostics import TrueupError
from trueup.server import settings
from trueup.server.settings import (
    CaSettings,
    CompileSettings,
    ConsoleSettings,
    Mount,
    ReportSettings,
    RepositorySettings,
    ServerSettings,
    TlsFiles,
)

_SIZE_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
_TLS_FLAGS = {
    "--tls-certificate": "the server's certificate",
    "--tls-key": "its private key",
    "--tls-ca": "the CA's certificates",
    "--tls-crl": "the CA's revocation lists; all four files are read again when they change",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--code", "--codedir", type=os.path.abspath, metavar="DIR", help="holds environments/NAME/manifests")
    add(
        "--listen",
        type=_listen_address,
        default=ServerSettings.listen,
        metavar="HOST:PORT",
        help="port 0 takes a free one (default: port 8140 of every address)",
    )
    add(
        "--name",
        "--dns_alt_names",
        type=options.comma_list,
        action="extend",
        metavar="DNS",
        help="a name or address by which nodes reach this server, besides the host's own; may be repeated",
    )
    add(
        "--services",
        type=options.comma_list,
        action="extend",
        metavar="LIST",
        help=f"the parts to offer (default: {','.join(settings.SERVICES)})",
    )
    add("--verbose", "-v", action="store_true", help="also log each request, and all that code logs")
    add_storage_options(parser)
    _add_repository_options(parser)
    _add_certificate_options(parser)
    _add_console_options(parser)
    _add_node_options(parser)
    _add_compile_options(parser)
    _add_report_options(parser)
    _add_limit_options(parser)


def _add_repository_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("code from git, in place of --code").add_argument
    add("--repository", metavar="URL", help="a git repository whose branches are the environments")
    add(
        "--poll", type=options.duration, metavar="TIME", help="deploy new commits this often (default: never)"
    )
    add(
        "--webhook-secret",
        metavar="SECRET",
        help="deploy when /hooks/git is called with this secret; best set in the settings file",
    )
    add("--forge", metavar="URL", help="install Forge modules from here, whatever a Puppetfile names")


def _add_certificate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("certificates").add_argument
    add(
        "--autosign",
        action="append",
        metavar="GLOB",
        help="sign these names unattended; or the path of a file of globs, or of a policy program",
    )
    add(
        "--certificate-lifetime",
        "--ca_ttl",
        type=_positive_duration,
        default=CaSettings.certificate_lifetime,
        metavar="TIME",
        help="of a node's certificate, which the node renews (default: 1y)",
    )
    add = parser.add_argument_group("where another CA signs the fleet's certificates").add_argument
    for flag, description in _TLS_FLAGS.items():
        add(flag, type=os.path.abspath, metavar="FILE", help=description)


def _add_console_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the web console").add_argument
    add(
        "--console-listen",
        type=_console_address,
        metavar="HOST:PORT",
        help=f"or `off` for no console (default: port {settings.CONSOLE_PORT} of the address in --listen)",
    )
    add(
        "--console-certificate",
        type=os.path.abspath,
        metavar="FILE",
        help="one that browsers trust, with its chain; reread when it changes (default: the server's own)",
    )
    add("--console-key", type=os.path.abspath, metavar="FILE", help="its private key")


def _add_node_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what nodes get").add_argument
    add(
        "--default-environment",
        default=ServerSettings.default_environment,
        metavar="NAME",
        help="for nodes that no group gives one (default: production)",
    )
    add(
        "--external-nodes",
        "--external_nodes",
        type=_command,
        metavar="COMMAND",
        help="an external node classifier: it gets a node's name, and prints YAML",
    )
    add(
        "--mount",
        type=options.assignment,
        action="append",
        metavar="NAME=DIR",
        help="serve DIR as puppet:///NAME; may be repeated",
    )
    add(
        "--mount-allow",
        type=options.assignment,
        action="append",
        metavar="NAME=RULE",
        help="let only nodes that match a rule use the mount: a glob of names, or such as pp_role=web",
    )


def _add_compile_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("compiling").add_argument
    add("--hiera-config", "--hiera_config", type=os.path.abspath, metavar="FILE", help="Hiera's global layer")
    add(
        "--strict",
        choices=["off", "warning", "error"],
        default=CompileSettings.strict,
        help="as Puppet's setting (default: error)",
    )
    add(
        "--workers",
        type=options.positive_count,
        default=CompileSettings.workers,
        metavar="N",
        help="compiles at once (default: one for each core)",
    )
    add(
        "--worker-user",
        metavar="USER",
        help="who compiles, when the server starts as root (default: trueup, or else nobody)",
    )
    add(
        "--catalog-cache",
        type=_size,
        default=CompileSettings.cache_size,
        metavar="SIZE",
        help="memory for reusing catalogs; 0 turns that off (default: 512M)",
    )


def _add_report_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reports").add_argument
    add(
        "--report-retention",
        type=_positive_duration,
        default=ReportSettings.retention,
        metavar="TIME",
        help="delete older reports, but never a node's latest (default: 14d)",
    )
    add("--report-webhook", type=_url, action="append", metavar="URL", help="POST each report here, as JSON")
    add(
        "--report-command",
        type=_command,
        action="append",
        metavar="COMMAND",
        help="give each report to this, on its input",
    )
    add(
        "--report-on",
        choices=ReportSettings.statuses,
        action="append",
        help="pass on only the reports with this status; may be repeated",
    )


def _add_limit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("limits").add_argument
    for flag, kind, default, metavar, description in [
        (
            "--compile-timeout",
            _positive_duration,
            CompileSettings.seconds,
            "TIME",
            "of one compile (default: 60s)",
        ),
        ("--compile-memory", _size, CompileSettings.memory, "SIZE", "of one compile worker (default: 1G)"),
        (
            "--compile-queue",
            options.count,
            CompileSettings.queue,
            "N",
            "compiles that may wait (default: 500)",
        ),
        ("--max-body", _size, ServerSettings.max_body, "SIZE", "of facts, or of a report (default: 32M)"),
        (
            "--rate-limit",
            options.count,
            ServerSettings.rate_limit,
            "N",
            "of one client's requests a minute (default: 60000)",
        ),
    ]:
        add(flag, type=kind, default=default, metavar=metavar, help=description)


def run(args: argparse.Namespace) -> int:
    from trueup.server.lifecycle import serve

    _log_to_stderr(verbose=args.verbose)
    serve(_settings(args))
    return 0


def _settings(args: argparse.Namespace) -> ServerSettings:
    tls_files = [args.tls_certificate, args.tls_key, args.tls_ca, args.tls_crl]
    if any(tls_files) and not all(tls_files):
        raise TrueupError(f"give all of {', '.join(_TLS_FLAGS)}, or none")
    if not args.repository and (args.poll or args.webhook_secret or args.forge):
        raise TrueupError("--poll, --webhook-secret and --forge need --repository")
    return ServerSettings(
        state_dir=args.state_dir,
        code=args.code,
        repository=args.repository
        and RepositorySettings(args.repository, args.poll or None, args.webhook_secret, args.forge),
        listen=args.listen,
        names=args.name or (),
        services=args.services or settings.SERVICES,
        database=args.database,
        key_file=args.storage_key,
        tls_files=TlsFiles(*tls_files) if all(tls_files) else None,
        default_environment=args.default_environment,
        external_nodes=args.external_nodes,
        mounts=_mounts(dict(args.mount or ()), args.mount_allow or []),
        max_body=args.max_body,
        rate_limit=args.rate_limit,
        ca=CaSettings(args.autosign or (), args.certificate_lifetime),
        compile=CompileSettings(
            workers=args.workers,
            user=args.worker_user,
            seconds=args.compile_timeout,
            memory=args.compile_memory,
            queue=args.compile_queue,
            cache_size=args.catalog_cache,
            hiera_config=args.hiera_config,
            strict=args.strict,
        ),
        reports=ReportSettings(
            retention=args.report_retention,
            webhooks=args.report_webhook or (),
            commands=args.report_command or (),
            statuses=args.report_on or ReportSettings.statuses,
        ),
        console=_console(args),
    )


def _console(args: argparse.Namespace) -> ConsoleSettings | None:
    files = (args.console_certificate, args.console_key)
    if any(files) and not all(files):
        raise TrueupError("give both --console-certificate and --console-key, or neither")
    if args.console_listen == "off":
        return None
    return ConsoleSettings(args.console_listen, files if all(files) else None)


def _mounts(folders: dict[str, str], allowed: list[tuple[str, str]]) -> dict[str, Mount]:
    if unknown := [name for name, _ in allowed if name not in folders]:
        raise TrueupError(f"--mount-allow names the mount {unknown[0]!r}, and no --mount does")
    return {
        name: Mount(os.path.abspath(folder), [rule for mount, rule in allowed if mount == name] or ["*"])
        for name, folder in folders.items()
    }


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Text from nodes is in these lines. Indented and without controls, it cannot pass for a line of ours.
        record.levelname = record.levelname.lower()
        return output.printable(super().format(record)).replace("\n", "\n    ")


def _log_to_stderr(*, verbose: bool) -> None:
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "  # the journal has its own
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(f"{stamp}%(levelname)s: %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("trueup").setLevel(logging.DEBUG if verbose else logging.INFO)


def _console_address(text: str) -> tuple[str, int] | str:
    return text if text == "off" else _listen_address(text, settings.CONSOLE_PORT)


def _listen_address(text: str, default_port: int = DEFAULT_PORT) -> tuple[str, int]:
    found = re.fullmatch(
        r"(?:\[([0-9A-Fa-f:.]+)\]|([^:]*))(?::(\d+))?", f":{text}" if text.isdecimal() else text
    )
    if not found or int(found[3] or 0) > 0xFFFF:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST:PORT, such as 0.0.0.0:8140 or [::1]:8140")
    return found[1] or found[2], int(found[3] or default_port)


def _size(text: str) -> int:
    found = re.fullmatch(r"(\d+) ?([kmg]?)(?:i?b)?", text.strip().lower())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 64K, 512M or 2G")
    return int(found[1]) * _SIZE_UNITS[found[2]]


def _positive_duration(text: str) -> float:
    seconds = options.duration(text)
    if not 1 <= seconds <= 100 * 365 * settings.DAY:
        raise argparse.ArgumentTypeError("it must be between 1s and 100y")
    return seconds


def _command(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"the command cannot be split into words: {error}") from None
    if not (words and shutil.which(words[0])):
        raise argparse.ArgumentTypeError(f"{text!r} does not start with a program that can be run")
    return words


def _url(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname:
        raise argparse.ArgumentTypeError("it must be an http:// or https:// URL")
    return text
