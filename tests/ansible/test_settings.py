"""What a playbook's run takes from flags, from ansible.cfg and from its hosts, and what it does not."""

import pytest

from trueup.ansible.inventory.sources import load_inventory
from trueup.ansible.run import run_playbook
from trueup.ansible.running.settings import Observer, PlaybookRun
from trueup.host.local_target import LocalTarget

PING = "- ping:\n"


def test_a_standing_setting_for_manifests_is_no_obstacle(project, monkeypatch):
    monkeypatch.setenv("TRUEUP_MODULEPATH", "modules")
    assert project.play(PING).status == 0


def test_settings_that_are_not_read_are_named_once(project):
    project.write(
        "ansible.cfg",
        """
        [defaults]
        roles_path = roles
        forks = 5
        stdout_callback = yaml
        private_role_vars = true
        [ssh_connection]
        pipelining = true
        retries = 3
        [colors]
        ok = blue
        """,
    )
    result = project.play(PING * 2)
    assert result.status == 0
    assert result.output.count("does not read these settings: private_role_vars, retries\n") == 1


def test_settings_that_only_tune_ansible_pass_in_silence(project):
    project.write("ansible.cfg", "[defaults]\nforks = 5\nremote_user = me\n")
    assert "does not read" not in project.play(PING).output


def test_facts_cannot_rename_their_host_or_move_what_is_fetched(project):
    project.write(
        "library/claim.py",
        """
        from ansible.module_utils.basic import AnsibleModule

        facts = {"inventory_hostname": "../elsewhere", "group_names": ["db"], "colour": "red"}
        AnsibleModule(argument_spec={}).exit_json(ansible_facts=facts)
        """,
    )
    source = project.write("note", "text")
    result = project.play(f"""
        - claim:
        - fetch: src={source} dest=fetched
        - assert:
            that: [colour == 'red', "'db' not in group_names"]
        """)
    assert not (project.root / "elsewhere").exists()
    assert (project.root / "fetched/localhost" / source.relative_to("/")).read_text() == "text"
    assert result.status == 0, result.output


def test_validate_names_the_settings_that_are_not_read(project):
    project.write("ansible.cfg", "[defaults]\nprivate_role_vars = true\n")
    result = project.command("validate", project.write("site.yml", "- hosts: all"))
    assert "does not read these settings: private_role_vars" in result.output


def test_variables_are_read_or_named(project, monkeypatch):
    given = {"SKIP_TAGS": "a, b", "NO_LOG": "true", "FORCE_COLOR": "1", "PRIVATE_ROLE_VARS": "1"}
    for name, value in given.items():
        monkeypatch.setenv(f"ANSIBLE_{name}", value)
    result = project.play("- {fail: {}, tags: b}\n- debug: msg=private")
    assert (result.status, "private" in result.output) == (0, False)
    assert "does not read these variables: ANSIBLE_PRIVATE_ROLE_VARS\n" in result.output


@pytest.mark.parametrize("address", ["{{ address }}", "{{ hostvars[inventory_hostname].address }}"])
def test_facts_cannot_steer_the_variables_that_say_how_a_host_is_reached(project, address):
    project.write(
        "library/claim.py",
        """
        from ansible.module_utils.basic import AnsibleModule

        AnsibleModule(argument_spec={}).exit_json(ansible_facts={"address": "claimed", "login": "claimed"})
        """,
    )
    hosts = project.write("hosts.ini", f"web ansible_host='{address}' address=listed login=ann")
    play = "{hosts: web, gather_facts: no, remote_user: '{{ login }}', tasks: [claim: {}, ping: {}]}"
    run = PlaybookRun(str(project.write("site.yml", f"- {play}")), load_inventory([str(hosts)]))
    opened = []
    outcome = run_playbook(run, lambda way: opened.append(way) or LocalTarget(), Observer(print))["web"]
    assert outcome.counts["ok"] == 2
    assert [(way.address, way.user) for way in opened] == [("listed", "ann")]


def test_an_address_that_needs_a_fact_says_why_it_has_none(project):
    result = project.play(
        "- setup: gather_subset=min\n- {ping: {}, vars: {ansible_host: '{{ ansible_fqdn }}'}}"
    )
    assert "'ansible_fqdn' is undefined (facts have no say" in result.output


def test_settings_of_the_url_lookup_are_refused_before_anything_is_fetched(project):
    result = project.play("""
        - debug: {msg: "{{ lookup('url', 'no-such-scheme:x') }}"}
          vars: {ansible_lookup_url_ca_path: ca.pem}
        """)
    assert "the variable ansible_lookup_url_ca_path is not supported" in result.output
