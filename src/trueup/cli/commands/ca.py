"""List, sign and revoke nodes' certificates, make enrolment tokens, and look after the CA.

Example:
  trueup ca sign web1.example.com
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from trueup.cli import options, output
from trueup.cli.server_options import Actions, add_storage_options, api
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.values import Json


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    listing = actions.add_with_api("list", _list)
    listing.add_argument("--waiting", action="store_true", help="only the requests that wait")
    listing.add_argument("--all", action="store_true", help="the default; accepted as Puppet spells it")
    signing = _with_names(actions.add_with_api("sign", _sign))
    signing.add_argument("--all", action="store_true", help="every waiting request")
    signing.add_argument(
        "--allow-alt-names", action="store_true", help="also grant the other names asked for"
    )
    signing.add_argument("--fingerprint", metavar="SHA256", help="refuse unless the request has this one")
    _with_names(actions.add_with_api("revoke", _revoke))
    _with_names(actions.add_with_api("clean", _clean))
    token = actions.add_with_api("token", _token)
    token.add_argument("--certname", "--name", metavar="NAME", help="the only name that the token can get")
    token.add_argument("--role", help="becomes $trusted['extensions']['pp_role']")
    token.add_argument("--ttl", type=options.duration, metavar="TIME", help="how long it lasts (default: 1h)")
    token.add_argument(
        "--replace",
        action="store_true",
        help="for a rebuilt node: using it revokes the name's old certificate",
    )
    tokens = actions.add_with_api("tokens", _tokens)
    actions.add_with_api("cancel", _cancel).add_argument("id", help="as `trueup ca tokens` lists it")
    info = actions.add_with_api("info", _info)
    extending = actions.add_with_api("extend", _extend)
    extending.add_argument("--ttl", type=options.duration, metavar="TIME", help="from now (default: 15y)")
    importing = actions.add("import", _import)
    importing.add_argument(
        "folder", type=Path, help="Puppet's cadir, such as /etc/puppetlabs/puppetserver/ca"
    )
    importing.add_argument("--force", action="store_true", help="even if the present CA has signed nodes")
    add_storage_options(importing)
    for action in (listing, token, tokens, info):
        options.add_json(action)


def run(args: argparse.Namespace) -> int:
    args.action(args)
    return 0


def _list(args: argparse.Namespace) -> None:
    """List waiting requests and signed certificates."""
    found = api(args).call("GET", "certificates", state="requested" if args.waiting else None)
    if args.json:
        output.print_json(found)
    elif found:
        output.print_table(["name", "state", "expires", "fingerprint", "also"], map(_certificate_row, found))
    else:
        output.print_text("no request is waiting" if args.waiting else "no node has asked for a certificate")
    _warn(api(args).call("GET", "authority"))


def _sign(args: argparse.Namespace) -> None:
    """Sign waiting requests."""
    if args.all and (args.names or args.certname):
        raise TrueupError("give names or --all, not both")
    waiting = api(args).call("GET", "certificates", state="requested") if args.all else []
    names = [request["name"] for request in waiting] if args.all else _names(args)
    if not names:
        output.print_text("no request is waiting")
    fields = {"allow_alt_names": args.allow_alt_names, "fingerprint": args.fingerprint}
    _for_each(names, "signed", lambda name: api(args).call("POST", "certificates", name, "sign", **fields))


def _revoke(args: argparse.Namespace) -> None:
    """Shut nodes out at once. Their names stay taken."""
    _for_each(_names(args), "revoked", lambda name: api(args).call("POST", "certificates", name, "revoke"))


def _clean(args: argparse.Namespace) -> None:
    """Revoke nodes, withdraw their exported resources, and free their names for new keys."""
    _for_each(_names(args), "cleaned", lambda name: api(args).call("DELETE", "certificates", name))


def _token(args: argparse.Namespace) -> None:
    """Print a token with which one node can enrol, once."""
    fields = {"name": args.certname, "role": args.role, "replace": args.replace}
    made = api(args).call("POST", "tokens", seconds=None if args.ttl is None else int(args.ttl), **fields)
    if args.json:
        output.print_json(made)
    else:
        output.print_text(made["token"])


def _tokens(args: argparse.Namespace) -> None:
    """List the tokens that are neither used nor expired."""
    found = api(args).call("GET", "tokens")
    if args.json:
        output.print_json(found)
    else:
        rows = [[token["id"], token["name"], token["role"], token["expires_at"]] for token in found]
        output.print_table(["id", "name", "role", "expires"], rows)


def _cancel(args: argparse.Namespace) -> None:
    """Cancel a token."""
    api(args).call("DELETE", "tokens", args.id)
    output.print_text(f"cancelled {args.id}")


def _info(args: argparse.Namespace) -> None:
    """Show the CA's fingerprint, and when it expires."""
    authority = api(args).call("GET", "authority")
    if args.json:
        output.print_json(authority)
    else:
        output.print_text("{name}\nfingerprint: {fingerprint}\nexpires: {expires_at}".format(**authority))
    _warn(authority)


def _extend(args: argparse.Namespace) -> None:
    """Give the CA more time. Nodes keep their certificates, and learn of it within a day."""
    seconds = None if args.ttl is None else int(args.ttl)
    authority = api(args).call("POST", "authority", "extend", seconds=seconds)
    output.print_text(
        "the CA now lasts until {expires_at}\nits new fingerprint: {fingerprint}".format(**authority)
    )


def _import(args: argparse.Namespace) -> None:
    """Take over a Puppet CA, so that nodes keep their certificates. No server may be running."""
    from trueup.server.ca.importing import import_ca
    from trueup.server.layout import Layout
    from trueup.server.store.database import Storage

    layout = Layout(args.state_dir)
    found = import_ca(
        args.folder, layout, Storage.find(layout, args.database, args.key_file), force=args.force
    )
    output.print_text(
        f"imported the CA, which lasts until {found.authority.expires:%Y-%m-%d}; "
        f"certificates: {sum(record.pem is not None for record in found.issued)}, "
        f"revocations: {len(found.revocation_list)}, waiting requests: {len(found.requests)}"
    )


def _with_names(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("names", nargs="*", metavar="NAME", help="of a node")
    parser.add_argument(
        "--certname", type=options.comma_list, metavar="NAME[,NAME]", help="the same, as Puppet spells it"
    )
    return parser


def _names(args: argparse.Namespace) -> list[str]:
    # Not both: TRUEUP_CERTNAME may be set for this host's own agent.
    names: list[str] | None = args.names or args.certname
    if not names:
        raise TrueupError("name at least one node", hint="`trueup ca list` shows them")
    return names


def _for_each(names: list[str], done: str, act: Callable[[str], object]) -> None:
    """One refusal does not stop the rest."""
    failures = 0
    for name in names:
        try:
            act(name)
        except TrueupError as error:
            if len(names) == 1:
                raise
            output.print_diagnostic(error.diagnostic)
            failures += 1
        else:
            output.print_text(f"{done} {name}")
    if failures:
        raise TrueupError(f"{failures} of {len(names)} could not be {done}")


def _certificate_row(entry: Json) -> list[object]:
    also = [*entry["alt_names"], *(f"{name}={value}" for name, value in entry["extensions"].items())]
    expires = entry["expires_at"] and entry["expires_at"][:10]
    return [entry["name"], entry["state"], expires, entry["fingerprint"], " ".join(also)]


def _warn(authority: Json) -> None:
    if authority["warning"]:
        output.print_diagnostic(Diagnostic(authority["warning"], severity="warning"))
