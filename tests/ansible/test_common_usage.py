"""All that 19 of a sample of 20 popular roles use, and seven older playbook projects, is there.

The cases beside real Ansible hold what each means.
"""

import pytest

from trueup.ansible.loader import Loader
from trueup.ansible.modules import table
from trueup.ansible.playbook import keywords
from trueup.ansible.playbook.invocations import canonical_name
from trueup.ansible.templating import lookups
from trueup.ansible.templating.environment import Environment
from trueup.ansible.templating.own_plugins import OwnPlugins

ON_THE_CONTROLLER = """
    assert debug fail import_tasks include include_role include_tasks include_vars meta pause set_fact
    template"""
ON_THE_HOST = """
    alternatives apt apt_key apt_repository authorized_key blockinfile command copy deb822_repository
    debconf file find get_url getent git group ini_file lineinfile locale_gen mount openssh_keypair
    openssl_dhparam package package_facts pam_limits pamd pip replace service service_facts setup shell
    slurp stat sysctl systemd systemd_service tempfile timezone unarchive uri user wait_for yum dnf
    rpm_key seboolean mysql_db mysql_user postgresql_db postgresql_ext postgresql_privs postgresql_schema
    postgresql_user"""
ONLY_LOADED = """
    mysql_info mysql_query mysql_replication pacman zypper zypper_repository pkgng openbsd_pkg
    portage homebrew gem win_service community.general.pacman community.mysql.mysql_role
    containers.podman.podman_image"""
TASK_KEYWORDS = """
    args become become_method become_user changed_when check_mode delegate_to environment failed_when
    ignore_errors local_action loop loop_control name no_log notify register run_once tags vars when"""
PLAY_KEYWORDS = """
    become connection gather_facts hosts post_tasks pre_tasks remote_user roles serial tags tasks
    vars_files"""
FILTERS = """
    b64decode basename bool combine comment count d default dict2items difference dirname first flatten
    from_json hash indent int intersect ipaddr items2dict join length list lower mandatory map quote
    regex_escape regex_replace regex_search rejectattr replace selectattr sort string ternary to_json
    to_nice_json trim type_debug union upper"""
TESTS = """
    boolean changed defined equalto failed in iterable match none number sameas search string succeeded
    truthy undefined version version_compare"""
LOOKUPS = "community.general.flattened dict first_found items nested subelements template varnames"
FACTS = """
    all_ipv4_addresses all_ipv6_addresses architecture default_ipv4 default_ipv6 distribution
    distribution_file_variety distribution_major_version distribution_release distribution_version domain
    env fips fqdn hostname memtotal_mb mounts os_family pkg_mgr processor_cores processor_count
    processor_vcpus selinux service_mgr system virtualization_role virtualization_type"""
VARIABLES = """
    ansible_check_mode ansible_verbosity ansible_version group_names groups hostvars inventory_hostname
    omit playbook_dir role_name role_path ansible_facts.getent_passwd.root getent_group.root"""


def test_modules():
    assert [name for name in ON_THE_CONTROLLER.split() if not canonical_name(f"ansible.builtin.{name}")] == []
    assert [name for name in ON_THE_HOST.split() if not table.load(table.resolve(name))] == []


@pytest.mark.parametrize("name", ONLY_LOADED.split())
def test_a_module_for_another_system_loads_and_is_refused_by_name(name):
    assert name.rpartition(".")[2] in table.refusal(canonical_name(name))


def test_keywords():
    assert set(TASK_KEYWORDS.split()) <= keywords.TASK
    assert set(PLAY_KEYWORDS.split()) <= keywords.PLAY
    assert {"always", "block", "rescue"} <= keywords.BLOCK
    assert "listen" in keywords.INHERITED


def test_filters_tests_and_lookups():
    environment = Environment(OwnPlugins(Loader(), inert=True))
    assert set(FILTERS.split()) <= environment.filters.keys()
    assert set(TESTS.split()) <= environment.tests.keys()
    assert all(map(lookups.named, LOOKUPS.split()))


def test_facts_and_variables(project):
    names = [
        *VARIABLES.split(),
        *(f"ansible_{each}{fact}" for fact in FACTS.split() for each in ("", "facts.")),
    ]
    project.write(
        "roles/reader/tasks/main.yml",
        f"""
        - setup:
        - {{getent: "database={{{{ item }}}} key=root", loop: [passwd, group]}}
        - assert: {{that: {[f"{name} is defined" for name in names]}}}
        """,
    )
    result = project.play("- import_role: name=reader", "--verbose")
    assert result.status == 0, result.output[-1000:]
