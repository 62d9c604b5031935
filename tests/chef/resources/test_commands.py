"""execute, scripts, and services with commands of their own."""

import pytest


def test_a_command_has_its_directory_variables_umask_and_input(kitchen):
    kitchen.converge("""
        execute 'echo "$A $(cat)" > out; exit 3' do
          cwd DIR
          environment 'A' => 1
          input 'in'
          umask '077'
          returns [0, 3]
          creates 'out'
        end""")
    assert (kitchen.read("out"), kitchen.mode("out")) == ("1 in\n", 0o600)


def test_a_list_gets_no_shell_and_a_script_gets_its_flags(kitchen):
    kitchen.run("""
        execute('list') { command ['touch', '$a b']; cwd DIR }
        bash('script') { code 'echo $- > flags'; flags '-u'; cwd DIR }""")
    assert kitchen.read("$a b") == ""
    assert "u" in kitchen.read("flags")


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ("execute 'echo oh no; exit 3'", "exited with 3: oh no"),
        ("execute('sleep 60') { timeout 0.05 }", "sleep 60"),
        ("execute('true') { creates 'relative' }", "absolute path"),
        ("bash 'no code'", "code"),
        ("ruby_block 'no block'", "no block"),
        ("execute('true') { cgroup 'a' }", "cgroup"),
        ("cron_d('a') { minute 60; command 'true' }", "minute"),
        ("package(%w(a b)) { version '1'; provider Chef::Provider::Package::Dpkg }", "each of the 2"),
        ("group('a') { members 'x'; excluded_members %w(x) }", "in both"),
        ("sudo('a') { config_prefix DIR; template 'a.erb'; users 'x' }", "gets no 'users'"),
    ],
)
def test_a_failure_says_why(kitchen, recipe, words):
    assert words in kitchen.failure(recipe)


def test_a_sensitive_command_is_not_quoted(kitchen):
    assert "hunter2" not in kitchen.failure("execute('a') { command 'echo hunter2; false'; sensitive true }")


def test_a_service_with_its_own_commands(kitchen):
    recipe = """
        service 'a' do
          provider Chef::Provider::Service::Simple
          status_command "test -e #{DIR}/up"
          start_command "touch #{DIR}/up; echo start >> #{DIR}/log"
          stop_command "rm -f #{DIR}/up; echo stop >> #{DIR}/log"
          reload_command "echo reload >> #{DIR}/log"
          action %i(reload stop start start reload restart stop)
        end"""
    kitchen.run(recipe)
    assert kitchen.read("log").split() == ["start", "reload", "stop", "start", "stop"]


def test_a_log_is_no_change_and_a_notify_group_is_one(kitchen):
    report = kitchen.run("""
        %w(log group).each { |name| file("#{DIR}/#{name}") { action :nothing } }
        log('careful') { level :warn; notifies :create, "file[#{DIR}/log]" }
        notify_group('all') { action :run; notifies :create, "file[#{DIR}/group]" }
        breakpoint 'here'
        chef_sleep '0'""")
    assert ("warning", "careful") in [(entry.level, entry.message) for entry in report.logs]
    assert [path.name for path in kitchen.dir.iterdir()] == ["group"]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("timeout 'zz'", "'timeout' must be a number of seconds, not 'zz'"),
        ("returns [0, nil]", "'returns' must be a whole number"),
        ("command ['echo', ['a']]", "'command' must be a flat list"),
        ("umask 2**70", "is not a umask"),
        ('cwd "a\\0"', "cwd cannot hold a null character"),
        ("group 2**70", "there is no group"),
        ("retries 1; retry_delay(-1)", "'retry_delay' must be a number of seconds"),
        ("only_if []", "empty list"),
        ("only_if 'true', environment: 'A=1'", "`environment` of a command has a value of the wrong kind"),
        ("only_if 'true', timeout: 'zz'", "number of seconds"),
    ],
)
def test_a_value_of_the_wrong_form_is_named_at_its_line(kitchen, setting, words):
    [entry] = kitchen.run(f"\nexecute('true') {{ {setting} }}").logs
    assert (words in entry.message, entry.location.line) == (True, 2), entry.message


def test_only_a_property_that_takes_nil_keeps_it(kitchen):
    recipe = """source = apt_repository('a') { distribution nil; components nil; action :nothing }
        node.automatic['lsb']['codename'] = 'noble'
        puts [source.distribution, source.components].inspect"""
    assert kitchen.printed(recipe) == ["[nil, []]"]


def test_a_gem_is_installed_by_the_program_that_is_named(kitchen):
    program = kitchen.dir / "gem"
    program.write_text(f"""#!/bin/sh
        cd {kitchen.dir}
        if [ "$1" = install ]; then echo "$*" > asked; elif [ -e asked ]; then echo 'rake (13.1)'; fi""")
    program.chmod(0o755)
    kitchen.converge("""gem_package('rake') { version '>= 13'; gem_binary "#{DIR}/gem"; options '-q' }""")
    assert kitchen.read("asked") == "install --no-document --version=>= 13 rake -q\n"


@pytest.mark.parametrize("supports", ["status: true", "[:status]", "[status: true]"])
def test_a_service_takes_each_way_of_saying_what_it_supports(kitchen, supports):
    kitchen.converge(f"""service 'a' do
      provider Chef::Provider::Service::Simple
      supports {supports}
      start_command "touch #{{DIR}}/up"
      status_command "test -e #{{DIR}}/up"
      action :start
    end""")


@pytest.mark.parametrize(
    "recipe",
    [
        "execute('touch made') { cwd '' }",
        "Dir.chdir(DIR); execute('touch made') { cwd '' }",
        "execute('touch made') { user '' }",
        "shell_out!('touch made', cwd: '')",
        "system('touch made', chdir: '', exception: true)",
    ],
)
def test_an_empty_directory_or_user_is_not_the_present_one(kitchen, monkeypatch, recipe):
    monkeypatch.chdir(kitchen.dir)
    kitchen.failure(recipe)
    assert not (kitchen.dir / "made").exists()
