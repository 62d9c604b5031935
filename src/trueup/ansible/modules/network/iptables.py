"""The module `iptables`."""

from __future__ import annotations

from typing import Any

from trueup.ansible.modules.arguments import (
    Argument,
    Dict,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
)
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError

# In the order of a rule: each argument, its option, and the match that the option belongs to.
_SELECTORS = (("protocol", "-p", ""), ("source", "-s", ""), ("destination", "-d", ""))
_DETAILS = (
    ("log_prefix", "--log-prefix", ""),
    ("log_level", "--log-level", ""),
    ("to_destination", "--to-destination", ""),
    ("destination_ports", "--dports", "multiport"),
    ("to_source", "--to-source", ""),
    ("goto", "-g", ""),
    ("in_interface", "-i", ""),
    ("out_interface", "-o", ""),
    ("source_port", "--source-port", ""),
    ("destination_port", "--destination-port", ""),
    ("to_ports", "--to-ports", ""),
    ("ctstate", "--ctstate", "conntrack"),
    ("src_range", "--src-range", "iprange"),
    ("dst_range", "--dst-range", "iprange"),
    ("limit", "--limit", "limit"),
    ("limit_burst", "--limit-burst", "limit"),
    ("uid_owner", "--uid-owner", "owner"),
    ("gid_owner", "--gid-owner", "owner"),
    ("reject_with", "--reject-with", ""),
    ("icmp_type", "--icmp-type", ""),
    ("comment", "--comment", "comment"),
)
_PARTS: dict[str, Argument[Any]] = {
    name: optional(Strings if name in ("destination_ports", "ctstate") else Str)
    for name, _, _ in (*_SELECTORS, *_DETAILS)
}


class Iptables(Module, more=_PARTS):
    """A rule, a chain or a policy of the running firewall. Nothing is saved for the next boot."""

    table = default(choice("filter", "nat", "mangle", "raw", "security"), "filter")
    chain = optional(Str)
    state = default(choice("absent", "present"), "present")
    action = default(choice("append", "insert"), "append")
    rule_num = optional(Str)
    ip_version = default(choice("ipv4", "ipv6", "both"), "ipv4")
    match = default(Strings, [])
    tcp_flags = optional(Dict)
    syn = default(choice("ignore", "match", "negate"), "ignore")
    jump = optional(Str)
    policy = optional(choice("ACCEPT", "DROP", "QUEUE", "RETURN"))
    flush = flag()
    chain_management = flag()
    wait = needless("The lock is always waited for.")
    numeric = needless("Rules are never listed by name.")
    exclusive = (("flush", "policy"),)

    def run(self) -> None:
        if not self.flush:
            self.need_one_of("chain")
        for name in _PARTS:
            if self.values[name] in ("", [""]) and name != "comment":
                raise TrueupError(f"'{name}' is empty", hint="without it the rule would match more; see omit")
        self.result.update({name: self.values[name] for name in ("ip_version", "table", "chain", "state")})
        for program, version in (("iptables", "ipv4"), ("ip6tables", "ipv6")):
            if self.ip_version in (version, "both"):
                self._manage([program, "--wait", "--table", self.table], self._rule(version))

    def _manage(self, program: list[str], rule: list[str]) -> None:
        chain = self.chain or ""
        if self.flush:
            self.task.execute(f"{chain or self.table}: flushed", *program, "--flush", *filter(None, [chain]))
        elif self.policy:
            if f"-P {chain} {self.policy}\n" not in self.task.run(*program, "-S", chain).check().stdout:
                self.task.execute(f"{chain}: policy set", *program, "--policy", chain, self.policy)
        elif not rule:
            exists = self.task.run(*program, "-S", chain).ok
            if self.chain_management and exists != (self.state == "present"):
                self.task.execute(f"{chain}: {self.state}", *program, "-X" if exists else "-N", chain)
        elif self.task.run(*program, "--check", chain, *rule).ok != (self.state == "present"):
            verb = "delete" if self.state == "absent" else self.action
            position = [self.rule_num] if verb == "insert" and self.rule_num else []
            self.task.execute(
                f"{chain}: {verb} {' '.join(rule)}", *program, f"--{verb}", chain, *position, *rule
            )

    def _rule(self, version: str) -> list[str]:
        loaded = list(self.match)
        words = [word for name, option, _ in _SELECTORS for word in self._option(name, option)]
        words += [word for match in loaded for word in ("-m", match)]
        if flags := self.tcp_flags:
            words += [
                "--tcp-flags",
                *(",".join(Strings.parse(flags.get(key))) for key in ("flags", "flags_set")),
            ]
        implied = "REJECT" if self.values["reject_with"] else None
        implied = "LOG" if self.values["log_prefix"] or self.values["log_level"] else implied
        words += ["-j", target] if (target := self.jump or implied) else []
        for name, usual, match in _DETAILS:
            option, needed = usual, match
            if name == "ctstate":  # --check compares in order, so this must stand where Ansible puts it
                words += {"match": ["--syn"], "negate": ["!", "--syn"]}.get(self.syn, [])
            if name == "ctstate" and "state" in loaded and "conntrack" not in loaded:
                option, needed = "--state", "state"
            elif name == "icmp_type" and version == "ipv6":
                option = "--icmpv6-type"
            if self.values[name] and needed and needed not in loaded:
                loaded.append(needed)
                words += ["-m", needed]
            words += self._option(name, option)
        return words

    def _option(self, name: str, option: str) -> list[str]:
        value = self.values[name] or ""
        text = ",".join(value) if isinstance(value, list) else value
        if not text:
            return []
        return ["!", option, text[1:].strip()] if text[0] == "!" and name != "comment" else [option, text]
