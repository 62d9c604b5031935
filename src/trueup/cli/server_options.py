"""Flags of the commands that talk to a server or open its database, and what those commands print alike."""

import argparse
import os
import time
from datetime import datetime
from functools import cache

from trueup.cli import options
from trueup.model.diagnostics import TrueupError
from trueup.model.durations import format_duration
from trueup.model.values import Json
from trueup.server.client import ApiClient


def add_api_options(parser: argparse.ArgumentParser) -> None:
    options.add_state_dir(parser)
    group = parser.add_argument_group("to reach a server on another host")
    group.add_argument("--api", metavar="HOST[:PORT]", help="the server's address")
    group.add_argument(
        "--api-token",
        metavar="TOKEN",
        help="from `trueup operators add`; TRUEUP_API_TOKEN keeps it out of the process list",
    )
    group.add_argument("--api-ca", metavar="FILE", help="the CA's certificate: a copy of server/ca.pem")


def api(args: argparse.Namespace) -> ApiClient:
    if not args.api:
        return ApiClient.local(args.state_dir)
    if not args.api_token:
        raise TrueupError("--api needs --api-token", hint="`trueup operators add` makes one on the server")
    if args.api_ca and not os.path.isfile(args.api_ca):
        raise TrueupError(f"there is no file {args.api_ca}")
    return ApiClient.remote(args.api, args.api_token, args.api_ca)


def add_storage_options(parser: argparse.ArgumentParser) -> None:
    options.add_state_dir(parser)
    parser.add_argument(
        "--database",
        metavar="URL",
        help="such as postgresql://trueup@db/trueup (default: the last one used, or else SQLite)",
    )
    parser.add_argument(
        "--storage-key",
        type=os.path.abspath,
        metavar="FILE",
        help="the key that encrypts stored data (default: the last one used, or server/storage.key)",
    )


@cache  # a command ends at once, and a large fleet's check-ins share their seconds
def ago(moment: str | None) -> str | None:
    return (
        moment and f"{format_duration(max(0, time.time() - datetime.fromisoformat(moment).timestamp()))} ago"
    )


def outcome(run: Json) -> str | None:
    """The status of a node's or a report's summary, with what qualifies it."""
    notes = [
        note
        for note, applies in {"noop": run["noop"], "cached catalog": run["cached_catalog"]}.items()
        if applies
    ]
    return f"{run['status']} ({', '.join(notes)})" if notes else run["status"]
