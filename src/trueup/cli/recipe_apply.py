"""`trueup apply` for a recipe or a run list."""

import argparse
from collections.abc import Callable

from trueup.chef.local import LocalChef, apply_here
from trueup.cli import run_options
from trueup.dialect.run import Observer, Run
from trueup.engine.settings import Options
from trueup.puppet.options import default_cache_dir


def recipe_applier(args: argparse.Namespace) -> Callable[[Observer], Run]:
    options = run_options.engine_options(args, unattended=args.watch)
    job = recipe_job(args, options)._replace(
        state_dir=args.state_dir, node_name=args.certname, cache_dir=default_cache_dir(), watch=args.watch
    )
    return lambda observer: apply_here(job, observer)


def recipe_job(args: argparse.Namespace, options: Options) -> LocalChef:
    """What `apply` and `push` share."""
    # The setting's default is Puppet's first environment, which in Chef would have to exist as a file.
    is_chosen = args.environment != "production" or "--environment" in args.flags_given
    return LocalChef(
        state_dir="",
        options=options._replace(tags=frozenset(), skip_tags=frozenset()),
        recipe_file=args.file,
        run_list=args.run_list,
        attributes_file=args.json_attributes,
        environment=args.environment if is_chosen else None,
        cookbook_paths=args.cookbook_path or (),
        role_paths=args.role_path or (),
        environment_paths=args.environment_path or (),
        data_bag_paths=args.data_bag_path or (),
        node_paths=args.node_path or (),
        secret_file=args.secret_file,
        cloud_metadata=args.cloud_metadata,
        lock_wait=args.wait_for_lock,
    )
