"""What a playbook's run takes from flags, from ansible.cfg and from its hosts, and what it does not."""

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
        any_errors_fatal = true
        [ssh_connection]
        pipelining = true
        ssh_args = -F config
        [colors]
        ok = blue
        """,
    )
    result = project.play(PING * 2)
    assert result.status == 0
    assert result.output.count("does not read these settings: any_errors_fatal, ssh_args\n") == 1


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
