import pytest

from trueup.cli.main import main

FOR_MANIFESTS = [
    "--code a",
    "--environment production",
    "--strict error",
    "--modulepath a",
    "--hiera_config a",
    "--mount a=b",
    "--ignore-schedules",
    "--legacy-facts",
    "--external-dir a",
    "--fact-timeout 1s",
]


def refusal(capsys, line):
    assert main(line.split()) == 1
    return capsys.readouterr().err


@pytest.mark.parametrize("command", ["apply", "push"])
@pytest.mark.parametrize("flag", FOR_MANIFESTS)
def test_a_playbook_refuses_the_flags_of_manifests_before_it_is_read(capsys, command, flag):
    assert ", not for playbooks" in refusal(capsys, f"{command} missing.yml {flag}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("apply missing.yml --execute notice(1)", "--execute is for manifests"),
        ("apply missing.pp -bv", "--become is for playbooks, not for manifests"),
        ("apply missing.pp -u ann", "--user is for playbooks"),
        ("apply missing.pp --start-at-task x", "--start-at-task is for playbooks"),
        ("apply missing.pp -i web1,", "--inventory is for playbooks"),
        ("apply missing.pp --interval 5m", "--interval needs --watch"),
        ("run true --on a --private-key k", "--private-key is for SSH"),
        ("push missing.pp -e a=b", "--extra-vars is for playbooks"),
        ("push missing.yml --max-failures 1", "--max-failures is for manifests"),
    ],
)
def test_the_message_names_the_flag_and_what_it_serves(capsys, line, message):
    assert message in refusal(capsys, line)


def test_standing_variables_for_playbooks_are_not_taken_for_puppet_code(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEUP_EXTRA_VARS", "port=80")
    (tmp_path / "site.pp").write_text("notice(1)")
    assert main(["apply", str(tmp_path / "site.pp"), "--state-dir", str(tmp_path / "state")]) == 0
