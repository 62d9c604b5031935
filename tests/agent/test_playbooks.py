"""A node group assigns a playbook."""

import pytest

PLAYBOOK = """
- hosts: web
  gather_facts: false
  tasks:
    - name: Page
      template: src=page.j2 dest={{ root }}/page
      notify: Count
    - {name: Base, copy: {content: "base\\n", dest: "{{ root }}/layered"}}
    - {name: Layer, lineinfile: {line: layer, path: "{{ root }}/layered"}}
  handlers:
    - name: Count
      shell: echo ran >> {{ root }}/handled
"""


@pytest.fixture(scope="module")
def assigned(site):
    site.write("playbooks/site.yml", PLAYBOOK)
    site.write("playbooks/templates/page.j2", "{{ greeting }} on {{ port }}")
    site.write("playbooks/group_vars/web.yml", "greeting: hello")
    site.write("playbooks/group_vars/db.yml", "password: not for web")
    for node in ("a.auto", "b.auto"):
        site.write(f"playbooks/host_vars/{node}.yml", f"root: {site.folder(node)}")
    site.operate("groups", "set", "web", "--names", "*", "--playbook", "site.yml", "--param", "port=80")
    return site


def test_the_daemon_applies_repairs_and_follows_the_code(assigned):
    fleet, folder = assigned.fleet, assigned.folder("a.auto")
    fleet.start("a.auto", assigned.arguments("a.auto"), {})
    fleet.wait_until(lambda: "connected" in assigned.operate("nodes"), "the first run")
    assigned.operate("nodes", "--wait", "50s")
    assert "Task[Page]" in assigned.operate("reports", "a.auto")
    (folder / "page").write_text("tampered")
    fleet.wait_until(lambda: (folder / "handled").read_text() == "ran\nran\n", "the repair and its handler")
    assert ((folder / "page").read_text(), (folder / "layered").read_text()) == (
        "hello on 80",
        "base\nlayer\n",
    )
    assigned.write("playbooks/group_vars/web.yml", "greeting: welcome")
    fleet.wait_until(lambda: (folder / "page").read_text() == "welcome on 80", "the new code")


def test_a_node_gets_only_its_own_variables(assigned):
    assigned.pull("b.auto", status=2)
    tree = assigned.fleet.state_dir("b.auto") / "agent/bundle/tree/playbooks"
    assert sorted(str(path.relative_to(tree)) for path in tree.glob("*_vars/*")) == [
        "group_vars/web.yml",
        "host_vars/b.auto.yml",
    ]


def test_delivered_settings_cannot_choose_a_program_that_noop_would_run(assigned):
    marker = assigned.root / "ran"
    assigned.write("playbooks/ask", f"#!/bin/sh\ntouch {marker}; echo password").chmod(0o755)
    settings = assigned.write("playbooks/ansible.cfg", "[defaults]\nvault_password_file = ask")
    assert "cannot name a program" in assigned.pull("b.auto", "--noop", status=4)
    settings.unlink()
    assert not marker.exists()


def test_what_spans_hosts_is_refused_by_name(assigned):
    assigned.write("playbooks/site.yml", "- hosts: all\n  tasks:\n    - {ping: {}, delegate_to: other}")
    assert "'delegate_to' spans hosts" in assigned.pull("b.auto", status=4)


def test_a_link_out_of_the_environment_is_not_followed(assigned):
    (assigned.root / "private").write_text("private")
    (assigned.code / "environments/production/playbooks/link").symlink_to(assigned.root / "private")
    assert "leads out of the environment" in assigned.pull("b.auto", "--test", status=1)
