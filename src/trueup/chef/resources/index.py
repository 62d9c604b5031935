"""Every resource that Chef has built in: where ours is declared, or why there is none."""

from __future__ import annotations

from trueup.chef.declarations import Entry

_PACKAGE_MANAGERS = {
    "Package": None,
    **{f"Package::{name}": name.lower() for name in ("Apt", "Dpkg", "Dnf", "Yum", "Rpm")},
}
_INIT_SYSTEMS = {
    "Service": None,
    "Service::Systemd": "systemd",
    "Service::Redhat": "redhat",
    "Service::Init": "init",
    "Service::Simple": "base",
    **{f"Service::{name}": "debian" for name in ("Debian", "Insserv", "Invokercd")},
}


def _entry(place: str, *names: str) -> Entry:
    return Entry(place, place.partition(":")[2], names)


IMPLEMENTED = (
    _entry("files:File", "file"),
    _entry("files:CookbookFile", "cookbook_file"),
    _entry("templates:Template", "template"),
    _entry("remote_file:RemoteFile", "remote_file"),
    _entry("directories:Directory", "directory"),
    _entry("directories:RemoteDirectory", "remote_directory"),
    _entry("link:Link", "link"),
    _entry("archive_file:ArchiveFile", "archive_file"),
    _entry("git:Git", "git"),
    _entry("http_request:HttpRequest", "http_request"),
    _entry("commands:Execute", "execute"),
    _entry("commands:Script", "script"),
    *(_entry(f"commands:{name}", name.lower()) for name in ("Bash", "Csh", "Ksh", "Perl", "Python", "Ruby")),
    _entry("flow:RubyBlock", "ruby_block"),
    _entry("flow:WhyrunSafeRubyBlock", "whyrun_safe_ruby_block"),
    _entry("flow:Log", "log"),
    _entry("flow:NotifyGroup", "notify_group"),
    _entry("flow:ChefSleep", "chef_sleep"),
    _entry("flow:Breakpoint", "breakpoint"),
    _entry("flow:Ohai", "ohai"),
    Entry("packages:Package", "Package", ("package",), _PACKAGE_MANAGERS),
    *(
        _entry(f"packages:{name}Package", f"{name.lower()}_package")
        for name in ("Apt", "Dpkg", "Dnf", "Yum", "Rpm")
    ),
    _entry("packages:GemPackage", "gem_package"),
    _entry("packages:ChefGem", "chef_gem"),
    _entry("packages:BuildEssential", "build_essential"),
    _entry("apt:AptUpdate", "apt_update"),
    _entry("apt:AptRepository", "apt_repository"),
    _entry("apt:AptPreference", "apt_preference"),
    _entry("rpm_repositories:YumRepository", "yum_repository"),
    _entry("rpm_repositories:ZypperRepository", "zypper_repository", "zypper_repo"),
    Entry("services:Service", "Service", ("service",), _INIT_SYSTEMS),
    _entry("services:SystemdUnit", "systemd_unit"),
    _entry("accounts:User", "user", "linux_user"),
    _entry("accounts:Group", "group"),
    _entry("access:Sudo", "sudo"),
    _entry("access:UserUlimit", "user_ulimit"),
    _entry("access:SshKnownHostsEntry", "ssh_known_hosts_entry"),
    _entry("access:CronAccess", "cron_access"),
    _entry("cron:Cron", "cron"),
    _entry("cron:CronD", "cron_d"),
    _entry("mount:Mount", "mount"),
    _entry("kernel:Sysctl", "sysctl", "sysctl_param"),
    _entry("kernel:KernelModule", "kernel_module"),
    _entry("settings:Hostname", "hostname"),
    _entry("settings:Timezone", "timezone"),
    _entry("settings:Locale", "locale"),
    _entry("settings:Alternatives", "alternatives"),
    _entry("openssl:OpensslRsaPrivateKey", "openssl_rsa_private_key", "openssl_rsa_key"),
    _entry("openssl:OpensslEcPrivateKey", "openssl_ec_private_key"),
    _entry("openssl:OpensslX509Certificate", "openssl_x509_certificate", "openssl_x509"),
    _entry("openssl:OpensslDhparam", "openssl_dhparam"),
)

# Names, by the reason why each fails when it is to act.
LACKING = {
    "it is for another operating system": """
        aix_user batch bff_package cab_package chocolatey_config chocolatey_feature chocolatey_installer
        chocolatey_package chocolatey_source dmg_package dsc_resource dsc_script env freebsd_package
        homebrew_cask homebrew_package homebrew_tap homebrew_update ips_package launchd mac_user
        macos_pkg macos_userdefaults macosx_service macports_package msu_package openbsd_package plist
        powershell_package powershell_package_source powershell_script pw_user registry_key
        smartos_package solaris_package solaris_user windows_ad_join windows_audit_policy
        windows_auto_run windows_certificate windows_defender windows_defender_exclusion
        windows_dfs_folder windows_dfs_namespace windows_dfs_server windows_dns_record windows_dns_zone
        windows_env windows_feature windows_feature_dism windows_feature_powershell
        windows_firewall_profile windows_firewall_rule windows_font windows_package windows_pagefile
        windows_path windows_printer windows_printer_port windows_security_policy windows_service
        windows_share windows_shortcut windows_task windows_uac windows_update_settings windows_user
        windows_user_privilege windows_workgroup""",
    "it serves Chef's own client, Ruby or tools": """
        chef_client_config chef_client_cron chef_client_launchd chef_client_scheduled_task
        chef_client_systemd_timer chef_client_trusted_certificate chef_handler
        chef_vault_secret habitat_config habitat_install habitat_package habitat_service habitat_sup
        habitat_user_toml inspec_input inspec_waiver inspec_waiver_file_entry ohai_hint""",
    "trueup has no provider for it": """
        ifconfig mdadm openssl_ec_public_key openssl_rsa_public_key
        openssl_x509_crl openssl_x509_request pacman_package paludis_package portage_package reboot
        rhsm_errata rhsm_errata_level rhsm_register rhsm_repo rhsm_subscription route selinux_boolean
        selinux_fcontext selinux_install selinux_login selinux_module selinux_permissive selinux_port
        selinux_state selinux_user snap_package subversion swap_file zypper_package""",
}

BUILT_INS = (*IMPLEMENTED, _entry("lacking:Lacking", *" ".join(LACKING.values()).split()))
