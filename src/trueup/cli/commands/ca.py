"""List, sign and revoke nodes' certificates, make enrolment tokens, and look after the CA.

Example:
  trueup ca sign web1.example.com
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.server_options import add_api_options, add_storage_options, api
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.values import Json


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, add_api_options, default="list")
    listing = actions.add("list", _list)
    listing.add_argument("--waiting", action="store_true", help="only the requests that wait")
    only_as_flags(
        listing.add_argument("--all", action="store_true", help="the default; accepted as Puppet spells it")
    )
    add = _with_names(actions.add("sign", _sign)).add_argument
    only_as_flags(
        add("--all", action="store_true", help="every waiting request"),
        add("--allow-alt-names", action="store_true", help="also grant the other names asked for"),
        add("--fingerprint", metavar="SHA256", help="refuse unless the request has this one"),
    )
    _with_names(actions.add("revoke", _revoke))
    _with_names(actions.add("clean", _clean))
    token = actions.add("token", _token)
    add = token.add_argument
    add("--ttl", type=options.duration, metavar="TIME", help="how long it lasts (default: 1h)")
    only_as_flags(
        add("--certname", "--name", metavar="NAME", help="the only name that the token can get"),
        add("--role", metavar="NAME", help="becomes $trusted['extensions']['pp_role']"),
        add(
            "--replace",
            action="store_true",
            help="for a rebuilt node: using it revokes the name's old certificate",
        ),
    )
    tokens = actions.add("tokens", _tokens)
    actions.add("cancel-token", _cancel_token).add_argument(
        "id", metavar="ID", help="as `trueup ca tokens` lists it"
    )
    info = actions.add("info", _info)
    extending = actions.add("extend", _extend)
    only_as_flags(
        extending.add_argument("--ttl", type=options.duration, metavar="TIME", help="from now (default: 15y)")
    )
    importing = actions.add("import", _import, shared_options=False)
    importing.add_argument(
        "folder", type=Path, metavar="DIR", help="Puppet's cadir, such as /etc/puppetlabs/puppetserver/ca"
    )
    only_as_flags(
        importing.add_argument("--force", action="store_true", help="even if the present CA has signed nodes")
    )
    add_storage_options(importing)
    for action in (listing, token, tokens, info):
        options.add_json(action)


def _list(args: argparse.Namespace) -> None:
    """List waiting requests and signed certificates.

    Example:
      trueup ca list --waiting
    """
    found = api(args).items("certificates", state="requested" if args.waiting else None)
    if args.json:
        output.print_json(found)
    elif found:
        output.print_table(["name", "state", "expires", "fingerprint", "also"], map(_certificate_row, found))
    else:
        output.print_text("no request is waiting" if args.waiting else "no node has asked for a certificate")
    _warn(api(args).call("GET", "authority"))


def _sign(args: argparse.Namespace) -> None:
    """Sign waiting requests.

    Examples:
      trueup ca sign web1.example.com
      trueup ca sign --all
    """
    if args.all and (args.names or args.certname):
        raise TrueupError("give names or --all, not both")
    waiting = api(args).items("certificates", state="requested") if args.all else []
    names = [request["name"] for request in waiting] if args.all else _names(args)
    if not names:
        output.print_text("no request is waiting")
    fields = {"allow_alt_names": args.allow_alt_names, "fingerprint": args.fingerprint}
    _for_each(names, "signed", lambda name: api(args).call("POST", "certificates", name, "sign", **fields))


def _revoke(args: argparse.Namespace) -> None:
    """Shut nodes out at once. Their names stay taken.

    Example:
      trueup ca revoke web1.example.com
    """
    _for_each(_names(args), "revoked", lambda name: api(args).call("POST", "certificates", name, "revoke"))


def _clean(args: argparse.Namespace) -> None:
    """Revoke nodes, withdraw their exported resources, and free their names for new keys.

    Example:
      trueup ca clean web1.example.com
    """
    _for_each(_names(args), "cleaned", lambda name: api(args).call("DELETE", "certificates", name))


def _token(args: argparse.Namespace) -> None:
    """Print a token with which one node can enrol, once.

    Example:
      trueup ca token --certname web1.example.com --role web --ttl 2h
    """
    fields = {"name": args.certname, "role": args.role, "replace": args.replace}
    made = api(args).call("POST", "tokens", ttl=None if args.ttl is None else int(args.ttl), **fields)
    if args.json:
        output.print_json(made)
    else:
        output.print_text(made["token"])


def _tokens(args: argparse.Namespace) -> None:
    """List the tokens that are neither used nor expired.

    Example:
      trueup ca tokens
    """
    found = api(args).items("tokens")
    if args.json:
        output.print_json(found)
    else:
        rows = [[token["id"], token["name"], token["role"], token["expires_at"]] for token in found]
        output.print_table(["id", "name", "role", "expires"], rows)


def _cancel_token(args: argparse.Namespace) -> None:
    """Cancel a token.

    Example:
      trueup ca cancel-token 5f3a9c01d2e4
    """
    api(args).call("DELETE", "tokens", args.id)
    output.print_text(f"cancelled {args.id}")


def _info(args: argparse.Namespace) -> None:
    """Show the CA's fingerprint, and when it expires.

    Example:
      trueup ca info
    """
    authority = api(args).call("GET", "authority")
    if args.json:
        output.print_json(authority)
    else:
        output.print_text("{name}\nfingerprint: {fingerprint}\nexpires: {expires_at}".format(**authority))
    _warn(authority)


def _extend(args: argparse.Namespace) -> None:
    """Give the CA more time. Nodes keep their certificates, and learn of it within a day.

    Example:
      trueup ca extend --ttl 10y
    """
    seconds = None if args.ttl is None else int(args.ttl)
    authority = api(args).call("POST", "authority", "extend", ttl=seconds)
    output.print_text(
        "the CA now lasts until {expires_at}\nits new fingerprint: {fingerprint}".format(**authority)
    )


def _import(args: argparse.Namespace) -> None:
    """Take over a Puppet CA, so that nodes keep their certificates. No server may be running.

    Example:
      trueup ca import /etc/puppetlabs/puppetserver/ca
    """
    from trueup.server.ca.importing import import_ca
    from trueup.server.layout import Layout
    from trueup.server.store.database import Storage

    layout = Layout(args.state_dir)
    found = import_ca(
        args.folder, layout, Storage.find(layout, args.database, args.storage_key), force=args.force
    )
    output.print_text(
        f"imported the CA, which lasts until {found.authority.expires:%Y-%m-%d}; "
        f"certificates: {sum(record.pem is not None for record in found.issued)}, "
        f"revocations: {len(found.revocation_list)}, waiting requests: {len(found.requests)}"
    )


def _with_names(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("names", nargs="*", metavar="NAME", help="of a node")
    text = "the same, as Puppet spells it"
    only_as_flags(
        parser.add_argument("--certname", type=options.comma_list, action="extend", metavar="A,B", help=text)
    )
    return parser


def _names(args: argparse.Namespace) -> list[str]:
    names = [*args.names, *(args.certname or ())]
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
