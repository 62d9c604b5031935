"""The modules by name. One is imported when it first runs."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from trueup.model.diagnostics import UnsupportedError

if TYPE_CHECKING:
    from trueup.ansible.modules.module import Module

# By collection. Each is "module:Class" in this package.
IMPLEMENTED = {
    "ansible.builtin": {
        "apt": "packages.apt:Apt",
        "apt_key": "packages.signing_keys:AptKey",
        "apt_repository": "packages.apt_sources:AptRepository",
        "blockinfile": "files.blockinfile:BlockInFile",
        "command": "commands:RunCommand",
        "copy": "files.copy:Copy",
        "cron": "system.cron:CronJob",
        "deb822_repository": "packages.apt_sources:Deb822Repository",
        "debconf": "packages.debconf:Debconf",
        "dnf": "packages.dnf:Dnf",
        "dpkg_selections": "packages.debconf:DpkgSelections",
        "file": "files.file:FileState",
        "find": "files.find:Find",
        "get_url": "network.get_url:GetUrl",
        "getent": "facts.getent:Getent",
        "git": "network.git:Git",
        "group": "system.group:GroupAccount",
        "hostname": "system.settings:Hostname",
        "lineinfile": "files.lineinfile:LineInFile",
        "package": "packages.package:AnyPackage",
        "package_facts": "facts.packages:PackageFacts",
        "ping": "commands:Ping",
        "pip": "packages.pip:Pip",
        "replace": "files.replace:Replace",
        "rpm_key": "packages.signing_keys:RpmKey",
        "script": "commands:Script",
        "service": "system.service:AnyService",
        "service_facts": "facts.services:ServiceFacts",
        "setup": "facts.setup:Setup",
        "shell": "commands:Shell",
        "slurp": "files.stat:Slurp",
        "stat": "files.stat:Stat",
        "systemd": "system.service:SystemdUnit",
        "tempfile": "files.tempfile:Tempfile",
        "unarchive": "files.unarchive:Unarchive",
        "uri": "network.uri:Uri",
        "user": "system.user:UserAccount",
        "wait_for": "network.wait_for:WaitFor",
        "yum_repository": "packages.dnf:YumRepository",
    },
    "ansible.posix": {
        "authorized_key": "system.authorized_key:AuthorizedKey",
        "mount": "system.mount:MountPoint",
        "seboolean": "system.settings:SelinuxSwitch",
        "sysctl": "system.sysctl:Sysctl",
    },
    "community.crypto": {
        "openssh_keypair": "system.keys:OpensshKeypair",
        "openssl_dhparam": "system.keys:OpensslDhparam",
    },
    "community.general": {
        "alternatives": "system.alternatives:Alternatives",
        "apk": "packages.package:Apk",
        "ini_file": "files.ini_file:IniFile",
        "locale_gen": "system.settings:LocaleGen",
        "pam_limits": "system.pam:PamLimits",
        "pamd": "system.pam:Pamd",
        "timezone": "system.settings:Timezone",
    },
}
_OTHER_NAMES = {"systemd_service": "systemd", "dnf5": "dnf", "yum": "dnf"}

# Roles name these under conditions that are false here, so they must load. They fail only if they run.
REFUSED = {
    "it manages a database or a broker": """
        mongodb_user mysql_db mysql_info mysql_query mysql_replication mysql_role mysql_user mysql_variables
        postgresql_db postgresql_ext postgresql_info postgresql_membership postgresql_owner postgresql_pg_hba
        postgresql_ping postgresql_privs postgresql_query postgresql_schema postgresql_script postgresql_set
        postgresql_user rabbitmq_plugin rabbitmq_policy rabbitmq_user rabbitmq_vhost redis""",
    "it is for another system": """
        homebrew homebrew_cask homebrew_services homebrew_tap launchd macports openbsd_pkg opkg osx_defaults
        pacman pkg5 pkgin pkgng portage portinstall redhat_subscription rhsm_repository svr4pkg swdepot sysrc
        win_chocolatey win_command win_copy win_file win_get_url win_package win_reboot win_service win_shell
        win_stat win_template win_unzip xbps zypper zypper_repository""",
    "trueup has not implemented it": """
        acl apache2_module archive assemble async_status at capabilities composer copr cpanm cronvar
        dnf_config_manager docker_compose_v2 docker_container docker_image docker_network docker_volume expect
        filesystem firewalld flatpak git_config haproxy htpasswd iptables java_cert kernel_blacklist
        known_hosts lvg lvol make modprobe mount_facts nmcli npm openssl_csr openssl_privatekey parted patch
        pipx reboot sefcontext selinux selinux_permissive seport snap subversion sudoers supervisorctl
        synchronize sysvinit ufw x509_certificate xml yarn""",
}
_COLLECTIONS = (
    "ansible.builtin",
    "ansible.legacy",
    "ansible.posix",
    "ansible.windows",
    "chocolatey.chocolatey",
    "community.crypto",
    "community.docker",
    "community.general",
    "community.mongodb",
    "community.mysql",
    "community.postgresql",
    "community.rabbitmq",
    "community.windows",
)


def resolve(name: str) -> str | None:
    """The short name for any spelling. None if there is no such module."""
    collection, _, short = name.rpartition(".")
    if collection and collection not in _COLLECTIONS:
        return None
    short = _OTHER_NAMES.get(short, short)
    if _place(short) or _reason(short):
        return short
    # Nobody can list a collection's modules for good, so any name in one is taken at its word.
    return name if collection not in ("", "ansible.builtin", "ansible.legacy") else None


def refusal(name: str) -> str | None:
    """Why a module that `resolve` knows cannot run, if it cannot."""
    if _place(name):
        return None
    return f"the module {name} is not supported: {_reason(name) or 'trueup has not implemented it'}"


def unknown_arguments(name: str, arguments: Iterable[str]) -> list[str]:
    from trueup.ansible.modules.arguments import unknown_names

    module = load(name) if _place(name) else None
    return unknown_names(module.declared, list(arguments)) if module and not module.delegates else []


def load(name: str) -> type[Module]:
    place = _place(name)
    if place is None:
        raise UnsupportedError(str(refusal(name)))
    path, _, class_name = place.partition(":")
    module: type[Module] = getattr(import_module(f"{__package__}.{path}"), class_name)
    return module


def _place(name: str) -> str | None:
    return next((modules[name] for modules in IMPLEMENTED.values() if name in modules), None)


def _reason(name: str) -> str | None:
    return next((reason for reason, names in REFUSED.items() if name in names.split()), None)
