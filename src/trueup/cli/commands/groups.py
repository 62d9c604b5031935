"""Give groups of nodes an environment, classes, parameters, a playbook and a run list.

Choose members by what their certificates say (--role, --names, --pin) where you can. A node reports its
own facts, so it can lie its way into a group that has a rule on them.

Example:
  trueup groups set web --role web --class role::web --environment production
"""

import argparse
import json

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.values import Json


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, add_api_options, default="list")
    options.add_json(actions.add("list", _list))
    for name, action in {"show": _show, "set": _set, "pin": _pin, "unpin": _unpin, "remove": _remove}.items():
        subcommand = actions.add(name, action)
        subcommand.add_argument("group", metavar="GROUP", help="its name")
        if action is _show:
            subcommand.add_argument("--json", action="store_true", help="always so")
        elif action is _set:
            shared = len(subcommand._actions)
            _add_definition(subcommand)
            only_as_flags(*subcommand._actions[shared:])
        elif action in (_pin, _unpin):
            subcommand.add_argument("nodes", nargs="+", metavar="NODE", help="a node's name")


def _add_definition(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("members: pinned nodes, and those that meet all the rest").add_argument
    add("--role", metavar="NAME", help="the pp_role in the certificate, as `trueup ca token --role` fixes it")
    add("--names", metavar="GLOB", help="the name in the certificate; '*' is every node")
    add(
        "--rule", action="append", help="such as 'trusted.domain = example.com' or 'facts.os.family = Debian'"
    )
    add("--pin", action="append", metavar="NODE", help="a member whatever the rules say")
    add = parser.add_argument_group("what members get").add_argument
    add("--environment", metavar="NAME", help="their environment")
    add(
        "--agent-environment",
        action=argparse.BooleanOptionalAction,
        help="whether a member may ask for another environment",
    )
    add("--class", dest="classes", action="append", metavar="CLASS", help="declare this class")
    add(
        "--param",
        type=options.assignment,
        action="append",
        metavar="NAME=VALUE",
        help="a top-scope variable, or with CLASS::NAME a class's parameter; JSON or plain text",
    )
    add("--playbook", metavar="FILE", help="run this playbook of the environment's playbooks folder")
    add("--priority", type=int, metavar="N", help="where groups disagree, the higher wins (default: 0)")
    add = parser.add_argument_group("what members get for Chef").add_argument
    add("--run-list", action="append", metavar="A,B", help="such as 'role[web],recipe[ntp]'")
    add("--chef-environment", metavar="NAME", help="one of the code's environments folder")
    add(
        "--attribute",
        type=options.assignment,
        action="append",
        metavar="PATH=VALUE",
        help="a normal attribute, such as nginx.port=8080; JSON or plain text",
    )
    add("--data-bag", action="append", metavar="GLOB", help="let them read these data bags (default: none)")
    add(
        "--share",
        action="append",
        metavar="PATH",
        help="let other nodes' searches see this attribute of theirs",
    )


def _list(args: argparse.Namespace) -> None:
    """List the groups.

    Example:
      trueup groups list
    """
    groups = api(args).items("groups")
    if args.json:
        output.print_json(groups)
    elif groups:
        output.print_table(["group", "priority", "members", "environment", "runs"], map(_row, groups))
    else:
        output.print_text("there are no groups")


def _show(args: argparse.Namespace) -> None:
    """Print a group as JSON.

    Example:
      trueup groups show web
    """
    output.print_json(api(args).call("GET", "groups", args.group))


def _set(args: argparse.Namespace) -> None:
    """Create a group, or replace all of its definition.

    Examples:
      trueup groups set web --role web --class role::web --param role::web::port=8080
      trueup groups set debian --rule 'facts.os.family = Debian' --playbook site.yml
    """
    trusted = {"trusted.extensions.pp_role": args.role, "trusted.certname": args.names}
    classes, parameters = _classes_and_parameters(args.classes or [], args.param or [])
    group = api(args).call(
        "PUT",
        "groups",
        args.group,
        rules=[*(f"{path} = {value}" for path, value in trusted.items() if value), *(args.rule or ())],
        pins=args.pin,
        priority=args.priority,
        environment=args.environment,
        agent_environment=args.agent_environment,
        classes=classes,
        parameters=parameters,
        playbook=args.playbook,
        run_list=[item for items in args.run_list or () for item in items.replace(",", " ").split()],
        chef_environment=args.chef_environment,
        attributes=_attributes(args.attribute or []),
        data_bags=args.data_bag,
        shared_attributes=args.share,
    )
    output.print_text(f"set {args.group}: {_members(group)}")
    if group["forgeable"]:
        message = "a node can forge its facts to meet this rule, and so get what the group gives"
        output.print_diagnostic(
            Diagnostic(message, severity="warning", hint="prefer --role, --names or --pin")
        )


def _pin(args: argparse.Namespace) -> None:
    """Make nodes members of a group.

    Example:
      trueup groups pin web web1.example.com
    """
    group = api(args).call("POST", "groups", args.group, "pins", add=args.nodes)
    output.print_text(f"{args.group}: {_members(group)}")


def _unpin(args: argparse.Namespace) -> None:
    """Leave nodes' membership of a group to its rules.

    Example:
      trueup groups unpin web web1.example.com
    """
    group = api(args).call("POST", "groups", args.group, "pins", remove=args.nodes)
    output.print_text(f"{args.group}: {_members(group)}")


def _remove(args: argparse.Namespace) -> None:
    """Delete a group.

    Example:
      trueup groups remove web
    """
    api(args).call("DELETE", "groups", args.group)
    output.print_text(f"removed {args.group}")


def _classes_and_parameters(names: list[str], assignments: list[tuple[str, str]]) -> tuple[Json, Json]:
    classes: dict[str, Json] = {name: {} for name in names}
    parameters: dict[str, Json] = {}
    for key, text in assignments:
        owner, _, name = key.rpartition("::")
        if owner and owner not in classes:
            raise TrueupError(f"{key} is a parameter of the class {owner}", hint=f"add --class {owner}")
        (classes[owner] if owner else parameters)[name] = _value(text)
    return classes, parameters


def _attributes(assignments: list[tuple[str, str]]) -> Json:
    attributes: dict[str, Json] = {}
    for path, text in assignments:
        *above, name = path.split(".")
        branch = attributes
        for key in above:
            branch = branch.setdefault(key, {})
            if not isinstance(branch, dict):
                raise TrueupError(f"the attribute {key} has a value, so it cannot also hold {path}")
        branch[name] = _value(text)
    return attributes


def _value(text: str) -> Json:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _row(group: Json) -> list[object]:
    environment = "the node's choice" if group["agent_environment"] else group["environment"]
    return [
        group["name"],
        group["priority"],
        _members(group),
        environment,
        " ".join(filter(None, [*group["classes"], group["playbook"], *group["run_list"]])) or None,
    ]


def _members(group: Json) -> str:
    ways = [" and ".join(group["rules"]), f"{len(group['pins'])} pinned" if group["pins"] else ""]
    return "; ".join(filter(None, ways)) or "no members"
