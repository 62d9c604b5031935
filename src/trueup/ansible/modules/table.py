"""The modules by name. One is imported when it first runs."""

from __future__ import annotations

import re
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
        "assemble": "files.assemble:Assemble",
        "async_status": "background:AsyncStatus",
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
        "iptables": "network.iptables:Iptables",
        "known_hosts": "system.known_hosts:KnownHosts",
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
        "acl": "files.acl:Acl",
        "authorized_key": "system.authorized_key:AuthorizedKey",
        "mount": "system.mount:MountPoint",
        "seboolean": "system.settings:SelinuxSwitch",
        "selinux": "system.selinux:Selinux",
        "synchronize": "files.synchronize:Synchronize",
        "sysctl": "system.sysctl:Sysctl",
    },
    "community.crypto": {
        "openssh_keypair": "system.keys:OpensshKeypair",
        "openssl_dhparam": "system.keys:OpensslDhparam",
    },
    "community.general": {
        "alternatives": "system.alternatives:Alternatives",
        "apache2_module": "programs:Apache2Module",
        "apk": "packages.package:Apk",
        "capabilities": "files.capabilities:Capabilities",
        "git_config": "programs:GitConfig",
        "htpasswd": "files.htpasswd:Htpasswd",
        "ini_file": "files.ini_file:IniFile",
        "kernel_blacklist": "system.kernel_modules:KernelBlacklist",
        "locale_gen": "system.settings:LocaleGen",
        "make": "programs:Make",
        "modprobe": "system.kernel_modules:Modprobe",
        "pam_limits": "system.pam:PamLimits",
        "pamd": "system.pam:Pamd",
        "sudoers": "system.sudoers:Sudoers",
        "timezone": "system.settings:Timezone",
        "ufw": "network.ufw:Ufw",
    },
    "community.mysql": {
        "mysql_db": "databases.mysql:MysqlDb",
        "mysql_user": "databases.mysql:MysqlUser",
    },
    "community.postgresql": {
        "postgresql_db": "databases.postgresql:PostgresqlDb",
        "postgresql_ext": "databases.postgresql:PostgresqlExt",
        "postgresql_privs": "databases.postgresql_roles:PostgresqlPrivs",
        "postgresql_schema": "databases.postgresql:PostgresqlSchema",
        "postgresql_user": "databases.postgresql_roles:PostgresqlUser",
    },
}
_OTHER_NAMES = {"systemd_service": "systemd", "dnf5": "dnf", "yum": "dnf"}

# Roles name these under conditions that are false here, so they must load. They fail only if they run.
REFUSED = {
    "it manages a database or a broker": """
        elasticsearch_plugin influxdb_* kibana_plugin ldap_* mongodb_* mssql_* mysql_* postgresql_*
        proxysql_* rabbitmq_* redis""",
    "it is for another system": """
        aix_* apt_rpm homebrew homebrew_* launchd layman macports mas openbsd_pkg openwrt_init opkg
        osx_defaults pacman pacman_key pkg5 pkg5_publisher pkgin pkgng pkgutil portage portinstall
        redhat_subscription rhn_* rhsm_* rpm_ostree_pkg slackpkg solaris_zone sorcery svr4pkg swdepot
        swupd syspatch sysrc urpmi win_* xbps zypper zypper_*""",
    "it is for a cloud or another service": """
        aws_* azure_* cloudflare_dns cloudformation consul consul_* cs_* datadog_* digital_ocean* docker_*
        ec2 ec2_* elb_* gc_* gce* gcp_* gluster_* hcloud_* helm helm_* iam_* linode* rds* vultr_*
        github_* gitlab_* grafana_* icinga2_* ipa_* jenkins_* k8s k8s_* keycloak_* lxc_container lxd_*
        mail nagios nsupdate os_* podman_* proxmox* route53* s3_* sensu_* slack virt virt_* vmware_*
        zabbix_*""",
    "trueup has not implemented it": """
        acme_* archive at bower bundler bzr composer copr cpanm cronvar
        crypttab deploy_helper django_manage dnf_config_manager dnf_versionlock dpkg_divert easy_install
        expect filesize filesystem firewalld firewalld_info flatpak flatpak_remote gem get_certificate
        haproxy hg interfaces_file ip_netns ipify_facts iptables_state iso_extract java_cert
        java_keystore listen_ports_facts logstash_plugin luks_device lvg lvol maven_artifact monit
        mount_facts nmcli npm open_iscsi openssh_cert openssl_* openvswitch_* parted patch pear pids
        pip_package_info pipx puppet python_requirements_info read_csv runit sefcontext
        selinux_permissive selogin seport shutdown snap subversion supervisorctl svc sysvinit
        x509_* xattr xfs_quota xml yarn yum_versionlock zfs zfs_facts zpool_facts""",
}
# Those that come with Ansible, and so are found where no folder of collections has them.
_COLLECTIONS = r"""amazon\.aws|ansible\.(builtin|legacy|netcommon|posix|utils|windows)|azure\.azcollection
    |chocolatey\.chocolatey|community\.\w+|containers\.podman|google\.cloud|kubernetes\.core|microsoft\.\w+
    |openstack\.cloud|ansible\.(mariadb|mysql)|grafana\.grafana|hetzner\.hcloud|ngine_io\.\w+|vultr\.cloud"""


def resolve(name: str) -> str | None:
    """The short name for any spelling. None if there is no such module."""
    collection, _, short = name.rpartition(".")
    if collection and not re.fullmatch(_COLLECTIONS, collection, re.VERBOSE):
        return None
    short = _OTHER_NAMES.get(short, short)
    if (_place(short) and collection in ("", "ansible.legacy", *IMPLEMENTED)) or _reason(short):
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
    spellings = {name, *(f"{name[:length]}*" for length in range(len(name) + 1))}
    return next((reason for reason, names in REFUSED.items() if spellings.intersection(names.split())), None)
