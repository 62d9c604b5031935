"""The flags of `apply` that say which Chef code to run, and with what."""

import argparse
import os

from trueup.cli import options

PATH_FLAGS = {
    "--cookbook-path": "folders of cookbooks, or single cookbooks; of two with one name, the later wins",
    "--role-path": "folders of roles",
    "--environment-path": "folders of environments",
    "--data-bag-path": "folders of data bags",
    "--node-path": "folders of NAME.json files, which `search` looks through",
}
FLAGS = (*PATH_FLAGS, "--run-list", "--json-attributes", "--secret-file")


def add_recipe_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("cookbooks")
    group.add_argument(
        "--run-list",
        "--runlist",
        "--override-runlist",
        "-o",
        "-r",
        type=options.comma_list,
        action="extend",
        metavar="A,B",
        help="recipes and roles, such as 'role[web],recipe[ntp]'",
    )
    group.add_argument(
        "--json-attributes",
        "-j",
        type=os.path.abspath,
        metavar="FILE",
        help="the node's attributes, and perhaps its run_list and chef_environment",
    )
    for flag, text in PATH_FLAGS.items():
        group.add_argument(flag, type=options.path_list, action="extend", metavar="DIRS", help=text)
    group.add_argument(
        "--secret-file", type=os.path.abspath, metavar="FILE", help="the key of encrypted data bags"
    )


def names_cookbooks(args: argparse.Namespace) -> bool:
    """Whether, with no FILE given, it is Chef's code that is to run."""
    given = set(args.flags_given)
    if given & {"--run-list", "--json-attributes", "--cookbook-path"}:
        return True
    return bool(args.run_list or args.json_attributes) and not given & {"--execute", "--extra-vars", "--code"}
