"""The flags of every command that reads Puppet code on this machine."""

import argparse
import os
from typing import get_args

from trueup.cli import options
from trueup.model.diagnostics import TrueupError
from trueup.puppet.environment import Environment
from trueup.puppet.options import CompileOptions, Strictness, default_cache_dir


def add_code_options(parser: argparse.ArgumentParser, *, compiles: bool = True) -> None:
    group = parser.add_argument_group("code")
    group.add_argument(
        "--code",
        "--codedir",
        type=os.path.abspath,
        metavar="DIR",
        help="a code folder that holds environments/NAME, or one environment such as a control repository",
    )
    group.add_argument(
        "--environment",
        "-E",
        default="production",
        metavar="NAME",
        help="which environment (default: production; for recipes, _default)",
    )
    group.add_argument(
        "--modulepath",
        type=options.path_list,
        action="extend",
        metavar="DIRS",
        help="folders of modules, separated by colons",
    )
    if not compiles:
        return
    group.add_argument(
        "--hiera-config", "--hiera_config", type=os.path.abspath, metavar="FILE", help="the global hiera.yaml"
    )
    group.add_argument(
        "--strict",
        choices=get_args(Strictness),
        default="error",
        help="how to treat undefined variables and other doubtful code (default: error)",
    )


def add_mount_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mount",
        type=options.assignment,
        action="append",
        metavar="NAME=DIR",
        help="serve this folder as puppet:///NAME/",
    )


def mounts(args: argparse.Namespace) -> dict[str, str]:
    return {name: os.path.abspath(folder) for name, folder in args.mount or ()}


def environment(args: argparse.Namespace, manifest: str | None = None) -> Environment:
    """The environment that the flags describe, with `manifest` in place of its own if given."""
    if args.code is None:
        found = Environment(args.environment)
    elif os.path.isdir(os.path.join(args.code, "environments")):
        found = Environment.from_code_directory(args.code, args.environment)
    else:
        found = Environment.from_directory(args.code, name=args.environment)
    if manifest is not None:
        found = found._replace(manifest=_existing(os.path.abspath(manifest)))
    return found if args.modulepath is None else found._replace(modulepath=tuple(args.modulepath))


def compile_options(args: argparse.Namespace) -> CompileOptions:
    hiera_config = args.hiera_config and _existing(args.hiera_config)
    return CompileOptions(strict=args.strict, hiera_config=hiera_config, cache_dir=default_cache_dir())


def _existing(path: str) -> str:
    if not os.path.exists(path):
        raise TrueupError(f"{path} does not exist")
    return path
