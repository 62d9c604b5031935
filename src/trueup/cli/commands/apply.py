"""Apply a manifest, a playbook or a recipe to this host, with no server.

Examples:
  trueup apply site.pp --modulepath modules --noop --diff
  trueup apply -e 'package { "nginx": ensure => installed }'
  trueup apply site.yml -e port=8080 --check
  trueup apply recipe.rb
  trueup apply --cookbook-path cookbooks --run-list 'role[web],recipe[ntp]' -j node.json
"""

import argparse
import sys
from collections.abc import Callable

from trueup.cli import code_options, dialects, options, recipe_options, run_options
from trueup.cli.dialects import ALL, ANSIBLE, CHEF, PUPPET
from trueup.cli.fact_options import add_fact_options, fact_options
from trueup.cli.playbook_options import add_playbook_options
from trueup.cli.watch_options import add_watch_options, vigil_settings
from trueup.dialect.run import Observer, Run
from trueup.engine.standing import Standing
from trueup.host.signals import Signals
from trueup.model.diagnostics import TrueupError
from trueup.puppet.apply import LocalRun, apply_locally
from trueup.puppet.environment import Environment
from trueup.puppet.text_files import as_text

FLAGS = {
    **dialects.SHARED_FLAGS,
    **dict.fromkeys(dialects.INVENTORY_FLAGS, ANSIBLE),
    **dict.fromkeys(
        ("--certname", "--drift", "--interval", "--state-dir", "--wait-for-lock", "--watch"), ALL
    ),
    **dict.fromkeys(recipe_options.FLAGS, CHEF),
    **dict.fromkeys(("--cloud-metadata", "--environment"), PUPPET | CHEF),
    "--execute": PUPPET,
    "--extra-vars": PUPPET | ANSIBLE,  # -e is Puppet's flag as well as Ansible's
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a playbook, a recipe, a manifest, a folder of manifests, or - for standard input",
    )
    parser.add_argument("--execute", metavar="CODE", help="apply this code in place of a file; -e does too")
    code_options.add_mount_option(parser)
    parser.add_argument("--watch", action="store_true", help="keep running, and repair drift as it happens")
    add_watch_options(parser)
    code_options.add_code_options(parser)
    run_options.add_run_options(parser)
    add_fact_options(parser)
    add_playbook_options(parser)
    recipe_options.add_recipe_options(parser)
    dialects.describe_flags(parser, FLAGS)


def run(args: argparse.Namespace) -> int:
    dialect = dialects.chosen_dialect(args, FLAGS)
    if not args.watch:
        options.refuse_flags(args, ("--interval", "--drift"), "needs --watch")
    if dialect is ANSIBLE:
        from trueup.cli.playbook_apply import apply_playbook

        return apply_playbook(args)
    if dialect is CHEF:
        from trueup.cli.recipe_apply import recipe_applier

        apply_once = recipe_applier(args)
    else:
        apply_once = _manifest_applier(args)
    with Signals() as signals:
        observer = run_options.observer(args, signals)
        if not args.watch:
            return run_options.conclude(args, apply_once(observer).report)
        _keep_watch(args, apply_once, observer, signals)
    return 0


def _manifest_applier(args: argparse.Namespace) -> Callable[[Observer], Run]:
    if "--extra-vars" in args.flags_given:
        args.execute = args.extra_vars[-1]
    job = LocalRun(
        environment=_environment(args),
        state_dir=args.state_dir,
        compile_options=code_options.compile_options(args),
        fact_options=fact_options(args),
        engine_options=run_options.engine_options(args, unattended=args.watch),
        certname=args.certname,
        mounts=code_options.mounts(args),
        lock_wait=args.wait_for_lock,
    )
    return lambda observer: apply_locally(job, observer)


def _keep_watch(
    args: argparse.Namespace, apply_once: Callable[[Observer], Run], observer: Observer, signals: Signals
) -> None:
    from trueup.watch.vigil import Duties, Vigil

    standing: Standing | None = None

    def apply() -> Standing | None:
        nonlocal standing
        done = apply_once(observer)
        run_options.conclude(args, done.report)
        if done.standing or done.report.resources:  # else the code is broken, and the last good stays
            standing = done.standing
        return standing

    duties = Duties(apply, lambda report: run_options.conclude(args, report), observer.on_message)
    Vigil(vigil_settings(args), duties, signals).keep()


def _environment(args: argparse.Namespace) -> Environment:
    if args.file is not None and args.execute is not None:
        raise TrueupError("give either a FILE or -e CODE, not both")
    if args.file is None and args.execute is None and args.code is None:
        raise TrueupError("there is nothing to apply", hint="give a FILE, -e CODE or --code DIR")
    if args.file == "-":
        code = as_text("standard input", sys.stdin.buffer.read())
        return code_options.environment(args)._replace(code=code)
    return code_options.environment(args, args.file)._replace(code=args.execute)
