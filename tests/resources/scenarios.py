"""Folders and resources on which trueup must end as real Puppet does.

`~/` stands for the scenario's own folder. Puppet's results are in scenarios.json: to record them again,
run `python -m tests.resources.scenarios` as root.
"""

import json
import os
import stat
import subprocess
import tempfile
from pathlib import Path

from tests.engine.harness import declare
from trueup.puppet.resource_code import resource_code

RECORDED = Path(__file__).with_suffix(".json")


def declaring(type_name, **fixed):
    return lambda title, **values: (type_name, f"~/{title}", fixed | values)


file, tidy, concat = declaring("file"), declaring("tidy"), declaring("concat_file")
execute = declaring("exec", cwd="~/", path="/usr/bin:/bin")
fragment = declaring("concat_fragment", target="~/f")
line = declaring("file_line", path="~/f")
ini, item = declaring("ini_setting", path="~/f"), declaring("ini_subsetting", path="~/f", setting="args")

OLD = "echo old >f"
TREE = "mkdir -p d/sub/deep; echo 1 >d/a; echo 2 >d/sub/b; echo 3 >d/sub/deep/c; echo 4 >d/.dot; ln -s a d/l"
SOURCE = "mkdir -p s/in; echo new >s/a; echo x >s/in/x; chmod 750 s/in/x; ln -s a s/link"
CONF = r"printf '# top\nport 22\nhost a\nhost b\nlast' >f"
INI = r"printf 'top = 1\n\n[one]\n  a = 1\n  b=2\n; c = 3\n\n[two]\na = 9\n' >f"
ARGS = """echo 'args = "-Xms1m -Xmx2m -v"' >f"""
AGED = "mkdir -p d/sub d/empty; touch d/new.log; touch -d 2001-01-01 d/old.log d/old.txt d/sub/old.log"

# name: (a shell script that prepares the folder, *resources)
SCENARIOS = {
    "new file": ("", file("f", content="é\r\n"), file("e", ensure="file"), file("p", ensure="present")),
    "content keeps the mode": (f"{OLD}; chmod 751 f", file("f", content="new")),
    "empty content": (OLD, file("f", content="")),
    "mode alone creates nothing": (OLD, file("f", mode="600"), file("missing", mode="0600")),
    "present takes anything": (
        "mkdir d; ln -s x l",
        file("d", ensure="present", content="x"),
        file("l", ensure="present"),
    ),
    "no replace": (
        f"{OLD}; ln -s f l",
        file("f", content="x", replace=False, mode="0600"),
        file("l", content="x", replace=False),
    ),
    "directory modes": (
        "mkdir b",
        file("a", ensure="directory", mode="0640"),
        file("b", mode="2744"),
        file("c", ensure="directory"),
    ),
    "symbolic modes": (
        "touch a b c d e; chmod 6755 c; chmod 740 d; mkdir g",
        file("a", mode="u+x,go-r"),
        file("b", mode="a+X,g=u"),
        file("c", mode="u=rw,o="),
        file("d", mode="+X,u+s"),
        file("e", mode="ug=rw-r+x"),
        file("g", mode="g+ws,o+t"),
        file("new", ensure="file", mode="g+w"),
        file("new directory", ensure="directory", mode="o-rx"),
    ),
    "parents come first": (
        "",
        file("a/b/f", content="x"),
        file("a/b/", ensure="directory"),
        file("a", ensure="directory"),
    ),
    "missing parent": ("", file("a/f", content="x"), file("b/f", ensure="absent")),
    "links": (
        f"{OLD}; ln -s x l",
        file("f", ensure="link", target="t"),
        file("l", target="y"),
        file("m", ensure="/z"),
    ),
    "links without replace": (
        "ln -s x l; ln -s . m",
        file("l", target="y", replace=False),
        file("m", target="y", replace=False),
    ),
    "link without a target": ("", file("l", ensure="link")),
    "file replaces a link": (f"{OLD}; ln -s f l", file("l", content="new", mode="0600")),
    "mode spares a link's target": (f"{OLD}; ln -s f l", file("l", mode="0600")),
    "followed link": (f"{OLD}; ln -s f l", file("l", ensure="file", links="follow", mode="0600")),
    "followed link to a directory": (
        "mkdir d; ln -s d l",
        file("l", ensure="directory", links="follow", mode="0700"),
    ),
    "followed link to the wrong type": (
        f"{OLD}; {TREE}; ln -s f l; ln -s d m",
        file("l", ensure="directory", links="follow"),
        file("m", content="x", links="follow", force=True, mode="0755"),
    ),
    "absent link": (
        f"{OLD}; ln -s f l; ln -s f m",
        file("l", ensure="absent"),
        file("m", ensure="absent", links="follow"),
    ),
    "linked parent": ("mkdir d; ln -s d l", file("l/f", content="x")),
    "directory replaces a file or link": (
        f"{OLD}; mkdir d; ln -s d l",
        file("f", ensure="directory"),
        file("l", ensure="directory"),
    ),
    "directory in the way": ("mkdir d", file("d", content="x")),
    "directory in the way of a link": ("mkdir d", file("d", ensure="link", target="x")),
    "force": (
        f"{TREE}; cp -r d e; cp -r d g",
        file("d", content="x", force=True),
        file("e", ensure="absent", force=True),
        file("g", target="x", force=True),
    ),
    "absent directory needs force": (TREE, file("d", ensure="absent")),
    "fifo": ("mkfifo p q", file("p", content="x"), file("q", ensure="absent")),
    "backup suffix": (
        f"{OLD}; cp f g; chmod 600 f",
        file("f", content="x", backup=".bak"),
        file("g", ensure="absent", backup=True),
    ),
    "validation": (
        f"{OLD}; cp f g",
        file("f", content="good", validate_cmd="/bin/grep -q good %"),
        file("g", content="bad", validate_cmd="/bin/grep -q good @", validate_replacement="@"),
    ),
    "source": (
        SOURCE,
        file("f", source=["~/none", "~/s/a"]),
        file("g", source="file://~/s/in/x"),
        file("d", source="~/s"),
    ),
    "missing source": (OLD, file("f", source="~/none")),
    "source is a link": (SOURCE, file("l", source="~/s/link"), file("f", source="~/s/link", links="follow")),
    "source permissions": (
        f"{SOURCE}; {OLD}",
        file("a", source="~/s/in/x", source_permissions="use"),
        file("f", source="~/s/in/x", source_permissions="use_when_creating"),
    ),
    "checksums": (
        f"{SOURCE}; {OLD}; cp f g; touch -d 2001-01-01 s/a",
        file("f", source="~/s/a", checksum="mtime"),
        file("g", source="~/s/a", checksum="md5"),
    ),
    "wrong checksum value": (
        f"{SOURCE}; {OLD}",
        file("f", source="~/s/a", checksum="md5", checksum_value="0" * 32),
    ),
    "recursive mode": (TREE, file("d", recurse=True, mode="0640"), file("d/sub/b", mode="0600")),
    "recursion stops at a managed directory": (
        TREE,
        file("d", recurse=True, mode="0600"),
        file("d/sub", ensure="directory"),
    ),
    "recursion limit": (TREE, file("d", recurse=True, recurselimit=1, mode="0600")),
    "purge": (TREE, file("d", ensure="directory", recurse=True, purge=True), file("d/a", ensure="file")),
    "purge with force": (
        TREE,
        file("d", ensure="directory", recurse=True, purge=True, force=True, ignore=["[^l]", "*dot"]),
    ),
    "ignore with escapes": (
        "mkdir d; cd d; touch '#a#' '[b]' b '*' c",
        file("d", recurse=True, purge=True, ignore=[r"\#*", r"\[b\]", r"\*"]),
    ),
    "purge needs recurse": (TREE, file("d", ensure="directory", purge=True, force=True)),
    "purge spares a concat": (
        TREE,
        file("d", recurse=True, purge=True),
        concat("d/a"),
        fragment("x", target="~/d/a", content="1\n"),
    ),
    "recursive source": (f"{TREE}; {SOURCE}", file("d", source="~/s", recurse=True, mode="0640")),
    "recursive source with purge": (
        f"{TREE}; {SOURCE}",
        file("d", source="~/s", recurse=True, purge=True, force=True),
        file("d/a", content="own"),
    ),
    "purge with no sources": (TREE, file("d", source=[], recurse=True, purge=True, force=True)),
    "purge spares a directory in a file's way": (
        "mkdir -p s d/in; echo 1 >s/in; echo 2 >d/in/a",
        file("d", source="~/s", recurse=True, purge=True),
    ),
    "remote recursion": (
        f"{TREE}; {SOURCE}",
        file("d", source="~/s", recurse="remote", purge=True, mode="0600", ignore="x"),
    ),
    "recursion with a file as source": (SOURCE, file("f", source="~/s/a", recurse=True)),
    "first source tree": (
        f"{TREE}; {SOURCE}",
        file("e", source=["~/none", "~/s", "~/d"], recurse=True, links="follow"),
    ),
    "all source trees": (
        f"{TREE}; {SOURCE}",
        file("e", source=["~/s", "~/d"], recurse=True, sourceselect="all"),
    ),
    "too many files": (TREE, file("d", recurse=True, purge=True, max_files=2)),
    "a change deep in a tree refreshes": (
        TREE,
        file("d", recurse=True, mode="0600", notify="Exec[~/x]"),
        execute("x", command="echo x >>log", refreshonly=True),
    ),
    "exec guards": (
        OLD,
        execute("a", command="touch a", creates=["~/none", "~/f"]),
        execute("b", command="touch b", onlyif=["true", "test ! -e b"]),
        execute("c", command="touch c", unless=["false", "true"]),
        execute("d", command=["touch", "d; e"], unless=[["test", "-e", "d; e"]]),
        execute("g", command="touch g", refreshonly=True),
    ),
    "exec surroundings": (
        "",
        execute(
            "a", command="echo $A,$HOME,$USER,$PATH >a", environment=["A=1=2"], umask="077", creates="~/a"
        ),
    ),
    "exec statuses": ("", execute("a", command="touch a; exit 3", returns=[0, "3"], creates="~/a")),
    "exec tries": (
        "",
        execute("a", command="echo x >>a; false", tries=3),
        file("f", content="x", require="Exec[~/a]"),
    ),
    "exec of shell code": (
        "",
        execute("a", command="for i in 1 2; do echo $i; done >a", provider="shell", creates="~/a"),
    ),
    "exec of a built-in": ("", execute("a", command="cd . && touch a")),
    "guard not found": ("", execute("a", command="touch a", unless="true && no-such-program")),
    "exec refreshes": (
        "",
        file("f", content="x", notify=["Exec[~/a]", "Exec[~/b]", "Exec[~/c]"]),
        execute("a", command="echo a >>a", refreshonly=True, refresh="echo other >>a"),
        execute("b", command="echo b >>b", refreshonly=True, unless="true", notify="Exec[~/d]"),
        execute("c", command="echo c >>c", creates="~/c"),
        execute("d", command="echo d >>d", refreshonly=True),
    ),
    "exec requires its program": (
        "",
        execute("a", command="~/run now", creates="~/now"),
        file("run", content="#!/bin/sh\ntouch $1\n", mode="0755"),
    ),
    "tidy by age": (AGED, tidy("d", recurse=True, age="2w", type="mtime", matches="*.log")),
    "tidy one level": (AGED, tidy("d", recurse=1, age="1", type="mtime"), file("d/old.txt", ensure="file")),
    "tidy by size": ("mkdir d; seq 1000 >d/big; seq 2 >d/small", tidy("d", recurse="inf", size="1k")),
    "tidy directories": (AGED, tidy("d", recurse=True, rmdirs=True, matches=["empty", "sub", "old.*"])),
    "tidy all but some": (
        "mkdir d; cd d; touch keep other .hidden '[x]' x",
        tidy("d", recurse=1, matches=["[^kx[]*", r"\[x]"]),
    ),
    "tidy one file": (OLD, tidy("f"), tidy("none")),
    "concat order": (
        SOURCE,
        concat("f", mode="0600", ensure_newline=True),
        fragment("b", content="b", order=10),
        fragment("a", content="a\n"),
        fragment("c", content="c", order="9"),
        fragment("d", source=["~/none", "~/s/a"], order="011"),
    ),
    "concat alpha": (
        "",
        concat("f", order="alpha"),
        *(fragment(order, content=order, order=order) for order in ("9", "10", "1", "a", "B")),
    ),
    "concat by tag or title": (
        "",
        concat("t", path="~/f", tag="joined"),
        fragment("a", target="~/t", content="a"),
        fragment("b", target="other", tag="joined", content="b"),
    ),
    "concat by an untidy path": (OLD, concat("t", path="~//f"), fragment("a", target="~//f", content="a")),
    "concat empty or absent": (f"{OLD}; cp f g", concat("f"), concat("g", ensure="absent")),
    "concat refreshes": (
        "",
        execute("x", command="cat f >>log", refreshonly=True, subscribe="Concat_file[~/f]"),
        concat("f"),
        fragment("a", content="a"),
    ),
    "concat yaml": (
        "",
        concat("f", format="yaml"),
        fragment("a", content="a: {b: [1, 2]}\nx: 'y'"),
        fragment("b", content="a: {b: [2, 3], c: é}"),
    ),
    "concat json": (
        "",
        concat("f", format="json-pretty", force=True),
        fragment("a", content='{"a":1,"e":[]}'),
        fragment("b", content='{"a":2,"b":"é"}'),
    ),
    "concat json array": (
        "",
        concat("f", format="json-array"),
        fragment("a", content='{"a": 1}'),
        fragment("b", content="[2]"),
    ),
    "line added": (CONF, line("a", line="new"), line("b", line="port 22")),
    "line replaced": (f"{CONF}; echo >>f", line("a", line="port 2", match=r"\Aport\h*\s[[:digit:]]+$")),
    "line matches too many": (CONF, line("a", line="host c", match="^host")),
    "lines replaced": (f"{CONF}; echo >>f", line("a", line="host c", match="^host", multiple=True)),
    "line present beside a match": (CONF, line("a", line="host b", match="^host")),
    "line after": (
        f"{CONF}; echo >>f",
        line("a", line="x", after="^port"),
        line("b", line="y", after="^host", multiple=True),
        line("c", line="z", after="^host", match="^z"),
    ),
    "line left alone": (
        CONF,
        line("a", line="port 1", match="^port", replace=False),
        line("b", line="x", match="^x", append_on_no_match=False),
    ),
    "lines removed": (
        CONF,
        line("a", line="port 22", ensure="absent"),
        line("b", match="^host", match_for_absence=True, multiple=True, ensure="absent"),
    ),
    "line in a missing file": ("", line("a", line="x")),
    "line through a link": ("echo old >real; ln -s real f", line("a", line="x")),
    "ini changes": (
        INI,
        ini("a", section="one", setting="b", value=5),
        ini("b", setting="top", value=True),
        ini("c", section="two", setting="a", value=" 9 "),
    ),
    "ini additions": (
        INI,
        ini("a", section="one", setting="c", value="x"),
        ini("b", section="one", setting="d", value="y"),
        ini("c", setting="g", value="z"),
        ini("d", section="new", setting="k", value="v"),
    ),
    "ini removals": (
        INI,
        ini("a", section="one", setting="a", ensure="absent"),
        ini("b", section="two", setting="a", ensure="absent"),
    ),
    "ini new file": (
        "",
        ini("a", section="s", setting="k", value="v", key_val_separator="="),
        ini("b", setting="g", value="1"),
        ini("c", section="bare"),
    ),
    "ini syntax": (
        r"printf '<s>\nk v\n' >f",
        ini(
            "a",
            section="s",
            setting="k",
            value="a b",
            key_val_separator=" ",
            section_prefix="<",
            section_suffix=">",
        ),
        ini("b", path="~/g", section="t", setting="k", value="1", indent_char="\t", indent_width=2),
    ),
    "ini without a new section": (
        INI,
        ini("a", section="new", setting="k", value="v", force_new_section_creation=False),
    ),
    "ini on refresh": (
        INI,
        ini("a", setting="top", value="2", refreshonly=True),
        ini("b", setting="k", value="v", refreshonly=True, subscribe="File[~/g]"),
        file("g", content=""),
    ),
    "ini items": (
        ARGS,
        item("a", subsetting="-Xmx", value="9m"),
        item("b", subsetting="-v", ensure="absent"),
        item("c", subsetting="-D", value="x", insert_type="before", insert_value="-Xmx"),
    ),
    "ini new items": (
        "",
        item(
            "a",
            subsetting="a",
            value="1",
            subsetting_separator=",",
            subsetting_key_val_separator=":",
            quote_char="'",
        ),
        item("b", subsetting="b", subsetting_separator=",", use_exact_match=True, insert_type="start"),
    ),
}


def _placed(value, folder):
    if isinstance(value, list):
        return [_placed(each, folder) for each in value]
    return value.replace("~/", f"{folder}/") if isinstance(value, str) else value


def prepare(name, folder):
    """Sets the scenario's folder up, and gives its resources."""
    script, *resources = SCENARIOS[name]
    folder.mkdir()
    subprocess.run(["sh", "-ec", script], cwd=folder, umask=0o022, check=True)
    return [
        declare(
            kind, _placed(title, folder), **{key: _placed(value, folder) for key, value in values.items()}
        )
        for kind, title, values in resources
    ]


def outcome(folder, *, failed):
    described = {}
    for path in sorted(folder.rglob("*")):
        mode = stat.filemode(path.lstat().st_mode)
        if path.is_symlink():
            detail = os.readlink(path)
        else:  # an empty file may have a mode that lets only root open it
            detail = path.read_bytes().decode() if path.is_file() and path.stat().st_size else ""
        described[str(path.relative_to(folder))] = f"{mode} {detail}".replace(f"{folder}/", "~/")
    return {"failed": failed, "files": described}


def ask_puppet():
    from tools.catalogs.sandbox import sandbox
    from tools.catalogs.suite import OPEN_SUITE, Suite

    modules = Suite(OPEN_SUITE, []).modules
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        folders = {name: root / f"case{number:03}" for number, name in enumerate(SCENARIOS)}
        resources = [each for name, folder in folders.items() for each in prepare(name, folder)]
        code = [resource_code(each.ref.type.lower(), each.ref.title, each.parameters) for each in resources]
        (root / "site.pp").write_text("\n".join(code))
        path = root / "modules"
        path.mkdir()
        for name in ("stdlib", "concat", "inifile"):
            (path / name).symlink_to(modules / name)
        command = ["puppet", "apply", "--color=false", "--modulepath", path, root / "site.pp"]
        done = subprocess.run(
            sandbox(command, share=[root, modules], scratch=True), capture_output=True, text=True, check=False
        )
        assert "Applied catalog" in done.stdout, done.stderr
        errors = "".join(text for text in done.stderr.splitlines() if text.startswith("Error"))
        return {name: outcome(folder, failed=str(folder) in errors) for name, folder in folders.items()}


if __name__ == "__main__":
    RECORDED.write_text(json.dumps(ask_puppet(), indent=1, ensure_ascii=False) + "\n")
