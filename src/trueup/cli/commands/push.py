"""Apply a manifest, a playbook or a recipe to other hosts over SSH.

They need only Python 3.9 or later; for recipes, they need trueup.

Examples:
  trueup push site.pp -i hosts.ini --modulepath modules --become --serial 2
  trueup push site.yml -i web1,web2, --noop --diff --detailed-exitcodes
  trueup push -i hosts.ini --cookbook-path cookbooks --run-list 'role[web]'
"""

import argparse

from trueup.cli import code_options, dialects, playbook_options, recipe_options, run_options
from trueup.cli.batch_options import add_batch_options
from trueup.cli.dialects import ALL, ANSIBLE, CHEF, PUPPET
from trueup.cli.fact_options import add_fact_options
from trueup.push.ssh import Sessions

FLAGS = {
    **dialects.SHARED_FLAGS,
    **dict.fromkeys(dialects.INVENTORY_FLAGS, ALL),
    "--batch": ALL,
    "--extra-vars": ANSIBLE,
    "--max-failures": PUPPET | CHEF,  # a play has max_fail_percentage
    **dict.fromkeys(("--cloud-metadata", "--environment", "--wait-for-lock"), PUPPET | CHEF),
    **dict.fromkeys(recipe_options.FLAGS, CHEF),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a playbook, a recipe, a manifest or a folder of manifests"
    )
    code_options.add_mount_option(parser)
    playbook_options.add_playbook_options(parser)
    add_batch_options(parser)
    code_options.add_code_options(parser)
    run_options.add_run_options(parser, on_this_host=False)
    add_fact_options(parser)
    recipe_options.add_recipe_options(parser)
    dialects.describe_flags(parser, FLAGS)


def run(args: argparse.Namespace) -> int:
    dialect = dialects.chosen_dialect(args, FLAGS)
    if dialect is ANSIBLE:
        outcomes = playbook_options.playbook_outcomes(args, Sessions().open)
        reports = {name: outcome.report for name, outcome in outcomes.items()}
    else:
        from trueup.cli.batch_push import push_to_inventory

        reports = push_to_inventory(args, is_chef=dialect is CHEF)
    return run_options.exit_code_of_all(args, reports)
