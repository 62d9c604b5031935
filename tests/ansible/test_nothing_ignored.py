"""Input is acted on, refused or warned of. What is acted on gives what ansible-core 2.19 gives."""

import pytest

from trueup.ansible.inventory.sources import load_inventory
from trueup.ansible.run import run_playbook
from trueup.ansible.running.settings import Observer, PlaybookRun
from trueup.ansible.templating.passwords import Passwords
from trueup.host.local_target import LocalTarget
from trueup.model.diagnostics import UnsupportedError

MODULE = """
    from ansible.module_utils.basic import AnsibleModule

    module = AnsibleModule({"data": {"default": "usual"}})
    module.exit_json(ping=module.params["data"])
    """


@pytest.mark.parametrize(
    ("key", "task", "answer"),
    [
        ("mine", "mine: {}", "given"),
        ("ansible.legacy.mine", "mine: {}", "given"),
        ("n.c.theirs", "n.c.theirs: {}", "given"),
        ("n.other.theirs", "n.c.theirs: {}", "usual"),
        ("ping", "action: \"{{ 'ping' }}\"", "given"),
    ],
)
def test_defaults_reach_every_kind_of_module(project, key, task, answer):
    project.write("library/mine.py", MODULE)
    for name in ("c", "other"):
        project.write(f"collections/ansible_collections/n/{name}/plugins/modules/theirs.py", MODULE)
    result = project.play(f"""
        - {{{task}, module_defaults: {{{key}: {{data: given}}}}, register: said}}
        - assert: {{that: said.ping == '{answer}'}}
        """)
    assert result.status == 0, result.output


@pytest.mark.parametrize("key", ["setup", "gather_facts"])
@pytest.mark.parametrize(("implicit", "first"), [(True, "ping"), (False, "gather_facts")])
def test_defaults_reach_the_gathering_of_facts(project, key, implicit, first):
    project.write("facts/mine.fact", "7")
    project.write(
        "site.yml",
        f"""
        - hosts: all
          gather_facts: {implicit}
          module_defaults: {{{key}: {{fact_path: {project.root}/facts, gather_subset: min}}}}
          tasks: [{first}: {{}}, assert: {{that: ansible_local.mine == 7}}]
        """,
    )
    assert project.apply("site.yml").status == 0


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("{ping: {}, module_defaults: {fille: {}}}", "there is no module 'fille'"),
        ("{import_role: {name: r}, args: '{{ {} }}'}", "cannot be one template"),
        ("include_role: {name: r, apply: {always: []}}", "'apply' has no keyword 'always'"),
        ("include_vars: {file: site.yml, dir: .}", "takes no 'dir'"),
        ("include_vars: {file: site.yml, hash_behaviour: deep}", "should be merge or replace"),
        ("template: {src: site.yml, dest: out, content: a}", "takes no 'content'"),
        ("cron: 'name=a job=b user=c cron_file={{ playbook_dir }}/out insertafter=d'", "need env=true"),
        ("git: {repo: ., dest: out, umask: go=rwx}", "must be octal digits"),
        ("pip: {name: a, virtualenv: out, umask: 22}", "must be octal digits"),
        (
            "pip: name=a virtualenv=out virtualenv_command='false -m venv' virtualenv_python=b",
            "venv takes no",
        ),
    ],
)
def test_a_task_refuses_what_it_would_not_use(project, task, message):
    project.write("roles/r/tasks/main.yml", "[]")
    result = project.play(f"- {task}")
    assert result.status == 1
    assert message in result.output
    assert "site.yml:4" in result.output


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("lookup('file', 'none', errors='stirct')", "no choice 'stirct'"),
        ("lookup('sequence', 'end=3 stride 2')", "not 'stride 2'"),
        ("lookup('ini', 'a', type='toml')", "no type 'toml'"),
        ("'a' | regex_escape('posix_extended')", "does not support posix_extended"),
        ("[] | rekey_on_member('a', 'eror')", "not 'eror'"),
        ("[{'a': []}] | unique(attribute='a')", "cannot go by an attribute"),
        ("'1Mb' | human_to_bytes", "not a number of bytes"),
        ("'1MB' | human_to_bytes(isbits=true)", "not a number of bits"),
        ("documents | from_yaml", "takes one document"),
        ("'a' | comment(decorations='x')", "no option 'decorations'"),
        ("'a' | password_hash('md5', rounds=6000)", "md5 takes no rounds"),
        ("'1' is version('1', strict=true, version_type='loose')", "either 'strict' or"),
    ],
)
def test_a_template_refuses_what_it_would_not_use(project, expression, message):
    result = project.play(f"""- {{debug: {{var: "{expression}"}}, vars: {{documents: "a\\n---\\nb"}}}}""")
    assert result.status == 1
    assert message in result.output


def test_options_that_are_given_as_text_count(project):
    project.write("padded", "a  ")
    result = project.play("""
        - assert:
            that:
              - lookup('file', 'padded', rstrip='no') == 'a  '
              - lookup('random_string', upper='no', lower='no', special='no', length=99).isdigit()
              - ('1MB' | human_to_bytes) == ('1Mb' | human_to_bytes(isbits=true)) == 2 ** 20
        """)
    assert result.status == 0, result.output


def test_a_kept_password_keeps_its_kind_of_bcrypt(tmp_path):
    (path := tmp_path / "kept").write_text("abc salt=abcdefghijklmnopqrstuu ident=2a\n")
    assert Passwords(check=False).get(str(path), encrypt="bcrypt").startswith("$2a$12$abcdefghijklmnopqrstuu")


def test_what_ansible_passes_over_is_warned_of(project):
    project.write("roles/r/meta/main.yml", "{galaxy_info: {}, become: true}")
    result = project.play("""
        - {import_role: {name: r}, register: out}
        - {debug: {}, with_first_found: [{files: site.yml, path: elsewhere}]}
        - {debug: {}, with_subelements: [[], a, {skip: true}]}
        """)
    assert result.status == 0
    for name in ("become", "register", "path", "skip"):
        assert result.output.count(f"'{name}' has no effect on") == 1


@pytest.mark.parametrize(
    ("file", "task", "message"),
    [
        ("roles/r/meta/main.yml", "ping:", "has no keyword 'dependecies'"),
        ("roles/r/vars_plugins/more.py", "ping:", "plugins that give variables are not supported"),
        ("roles/r/action_plugins/ping.py", "ping:", "action_plugins/ping.py is not supported"),
        ("lookup_plugins/env.py", "debug: var=lookup('env','A')", "lookup_plugins/env.py is not supported"),
        ("lookup_plugins/env.py", "{debug: {}, with_env: A}", "lookup_plugins/env.py is not supported"),
        ("library/copy.py", "copy: content=a dest=out", "cannot take the place of 'copy'"),
    ],
)
def test_a_file_that_ansible_would_act_on_is_refused(project, file, task, message):
    project.write("roles/r/tasks/main.yml", "[]")
    project.write(file, "dependecies: []")
    result = project.play(f"- import_role: name=r\n- {task}")
    assert result.status == 1
    assert message in result.output


def test_a_playbooks_own_filter_goes_before_its_namesake(project):
    project.write("action_plugins/assert.py", "")
    project.write(
        "filter_plugins/own.py",
        """
        class FilterModule:
            def filters(self):
                return {"basename": lambda _: "own"}
        """,
    )
    result = project.play("""
        - ansible.builtin.assert:
            that: ["'a/b' | basename == 'own'", "'a/b' | ansible.builtin.basename == 'b'"]
        """)
    assert result.status == 0, result.output


@pytest.mark.parametrize(("gather", "status"), [(False, 0), (True, 1)])
def test_a_file_of_variables_may_wait_for_facts_and_no_longer(project, gather, status):
    play = f"hosts: all, gather_facts: {gather}, gather_subset: min, tasks: [ping: {{}}]"
    result = project.apply(project.write("site.yml", f"- {{{play}, vars_files: ['{{{{ typo }}}}.yml']}}"))
    assert result.status == status
    assert "cannot be named: 'typo' is undefined" in result.output


@pytest.mark.parametrize(
    ("value", "fault"), [("{a: 1, b: 2}", "only one of"), ("{a: 1}", "each of"), ("{a: 1, c: 2}", None)]
)
def test_the_rules_between_a_roles_options_hold(project, value, fault):
    rules = "mutually_exclusive: [[a, b]], required_by: {a: c}"
    option = f"{{type: dict, options: {{a: {{}}, b: {{default: 1}}, c: {{}}}}, {rules}}}"
    project.write("roles/r/meta/main.yml", f"argument_specs: {{main: {{options: {{v: {option}}}}}}}")
    result = project.play(f"- {{import_role: {{name: r}}, vars: {{v: {value}}}}}")
    assert result.status == bool(fault)
    assert not fault or f"in v, {fault}" in result.output


def test_a_programs_group_of_only_variables_is_refused(project):
    program = project.write("hosts", """#!/bin/sh\necho '{"web": {"port": 80}}'\n""")
    program.chmod(0o755)
    with pytest.raises(UnsupportedError, match="the group 'web' has no hosts, vars or children"):
        load_inventory([str(program)])


def test_a_time_limit_holds_for_rsync_on_the_controller(project, monkeypatch):
    project.write("bin/rsync", "#!/bin/sh\nexec /bin/sleep 600\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root / "bin"))
    task = "{synchronize: src=/a dest=/b, timeout: 0.1}"
    playbook = project.write("site.yml", f"- {{hosts: web, gather_facts: no, tasks: [{task}]}}")
    run = PlaybookRun(str(playbook), load_inventory(["web,"]))
    outcome = run_playbook(run, lambda _: LocalTarget(), Observer(print))["web"]
    assert "0.1 s" in outcome.report.resources[0].events[0].message
