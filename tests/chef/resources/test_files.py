"""file, directory, link, cookbook_file and remote_directory, in a temporary folder."""

import hashlib
import os

import pytest


def test_a_file_gets_its_content_and_mode_and_then_stays(kitchen):
    kitchen.converge(r"""file("#{DIR}/a") { content "é\r\n"; mode 0640 }; file "#{DIR}/empty" """)
    assert (kitchen.dir / "a").read_bytes() == "é\r\n".encode()
    assert (kitchen.mode("a"), kitchen.read("empty")) == (0o640, "")


@pytest.mark.parametrize(("written", "bits"), [("'644'", 0o644), ("'00750'", 0o750), ("644", 0o1204)])
def test_a_mode_is_exact_even_on_a_directory(kitchen, written, bits):
    kitchen.converge(f'directory("#{{DIR}}/d") {{ mode {written} }}')
    assert kitchen.mode("d") == bits


def test_content_that_is_not_given_or_only_for_a_new_file_is_left(kitchen):
    (kitchen.dir / "a").write_text("mine")
    recipe = """file "#{DIR}/a"; file("#{DIR}/a") { content 'x'; mode '0600'; action :create_if_missing }"""
    assert kitchen.run(recipe).status == "unchanged"
    assert kitchen.read("a") == "mine"


def test_touch_and_delete(kitchen):
    for name in "ab":
        (kitchen.dir / name).write_text("x")
        os.utime(kitchen.dir / name, (1, 1))
    kitchen.run('file("#{DIR}/a") { action :touch }; file("#{DIR}/b") { action :delete }')
    assert (kitchen.dir / "a").stat().st_mtime > 1
    assert not (kitchen.dir / "b").exists()


def test_a_link_is_followed_unless_it_is_to_be_replaced(kitchen):
    (kitchen.dir / "real").write_text("old")
    (kitchen.dir / "link").symlink_to("real")
    kitchen.converge("""file("#{DIR}/link") { content 'new' }""")
    assert kitchen.read("real") == "new"
    recipe = """file("#{DIR}/link") { content 'own'; manage_symlink_source false; force_unlink %s }"""
    assert "not a plain file" in kitchen.failure(recipe % "false")
    kitchen.converge(recipe % "true")
    assert (kitchen.read("real"), kitchen.read("link")) == ("new", "own")


def test_without_atomic_update_the_inode_stays(kitchen):
    (kitchen.dir / "a").write_text("a long line")
    inode = (kitchen.dir / "a").stat().st_ino
    kitchen.converge("""file("#{DIR}/a") { content 'short'; atomic_update false; mode '0600' }""")
    assert (kitchen.read("a"), (kitchen.dir / "a").stat().st_ino, kitchen.mode("a")) == (
        "short",
        inode,
        0o600,
    )


@pytest.mark.parametrize(
    "check",
    ["verify 'grep -q 1 %{path}'", "verify { |path| ::File.read(path).include?('1') }", "verify :json"],
)
@pytest.mark.parametrize("atomic", ["true", "false"])
def test_content_that_fails_its_check_never_goes_live(kitchen, check, atomic):
    recipe = f"""file("#{{DIR}}/a b") {{ content 'TEXT'; atomic_update {atomic}; {check} }}"""
    kitchen.converge(recipe.replace("TEXT", "[1]"))
    assert "the new content" in kitchen.failure(recipe.replace("TEXT", "[2"))
    assert (kitchen.read("a b"), os.listdir(kitchen.dir)) == ("[1]", ["a b"])


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ('file "#{DIR}/no/a"', "does not exist"),
        ('directory "#{DIR}/no/a"', "does not exist"),
        ('file "#{DIR}/full"', "not a plain file"),
        ('file("#{DIR}/full") { action :delete }', "is a directory"),
        ('directory "#{DIR}/full/a"', "not a directory"),
        ('directory("#{DIR}/full") { action :delete }', "not empty"),
        ("""link("#{DIR}/full") { to 'x' }""", "is a directory"),
        ('link("#{DIR}/full/a") { action :delete }', "not that symbolic link"),
        ("""file("#{DIR}/full/a") { mode 'u+x' }""", "not a mode"),
        ("""file("#{DIR}/full/a") { content 'x'; checksum 'a' * 64 }""", "checksum"),
        ('cookbook_file "#{DIR}/full/a"', "has no a"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(kitchen, recipe, words):
    (kitchen.dir / "full").mkdir()
    (kitchen.dir / "full/a").write_text("mine")
    assert words in kitchen.failure(recipe)
    assert kitchen.read("full/a") == "mine"


def test_only_the_last_of_recursive_directories_gets_the_mode(kitchen):
    kitchen.converge("""directory("#{DIR}/a/b/c/") { recursive true; mode '0701' }""")
    assert kitchen.mode("a/b/c") == 0o701 != kitchen.mode("a/b")
    kitchen.converge('directory("#{DIR}/a") { recursive true; action :delete }')
    assert os.listdir(kitchen.dir) == []


def test_a_change_to_something_other_than_the_name_says_what_it_is(kitchen):
    [result] = kitchen.run('directory("#{DIR}/a/b") { recursive true }').resources
    assert [event.message for event in result.events] == [f"{kitchen.dir}/a: created", "created"]


def test_links_of_both_kinds(kitchen):
    for name in ("real", "hard"):
        (kitchen.dir / name).write_text(name)
    links = """
        link("#{DIR}/soft") { to 'real'; action :%s }
        link("#{DIR}/hard") { to "#{DIR}/real"; link_type :hard; action :%s }"""
    kitchen.converge(links % ("create", "create"))
    assert os.readlink(kitchen.dir / "soft") == "real"
    assert (kitchen.dir / "hard").samefile(kitchen.dir / "real")
    kitchen.converge(links % ("delete", "delete"))
    assert os.listdir(kitchen.dir) == ["real"]


def test_the_most_specific_file_of_a_cookbook_wins(kitchen):
    folders = ["host-web.test", "ubuntu-24.04", "ubuntu-24", "ubuntu", "default", "."]
    for folder in reversed(folders):
        kitchen.add(f"files/{folder}/a", folder)
        kitchen.converge('cookbook_file "#{DIR}/a"')
        assert kitchen.read("a") == folder
    digest = hashlib.sha256(b"ubuntu").hexdigest()
    kitchen.converge(f"""cookbook_file("#{{DIR}}/a") {{ source %w(no/a ubuntu/a a); checksum '{digest}' }}""")
    assert kitchen.read("a") == "ubuntu"


def test_a_remote_directory_is_copied_and_purged(kitchen):
    for name in ("a", "sub/.b"):
        kitchen.add(f"files/default/tree/{name}", name)
    kitchen.converge("""remote_directory("#{DIR}/to/tree") { files_mode '0600'; mode '0750' }""")
    assert (kitchen.mode("to/tree/sub"), kitchen.mode("to/tree/sub/.b")) == (0o750, 0o600)
    (kitchen.dir / "to/tree/sub/stray").mkdir()
    (kitchen.dir / "to/tree/out").symlink_to(kitchen.dir)
    (kitchen.dir / "to/tree/a").write_text("edited")
    kitchen.converge('remote_directory("#{DIR}/to/tree") { purge true; overwrite false }')
    found = sorted(
        str(path.relative_to(kitchen.dir / "to/tree")) for path in kitchen.dir.glob("to/tree/**/*")
    )
    assert (found, kitchen.read("to/tree/a")) == (["a", "sub", "sub/.b"], "edited")


@pytest.mark.parametrize(
    "recipe",
    [
        "directory('') { recursive true; action :delete }",
        "directory('a') { path ''; mode '0777' }",
        "remote_directory('') { source 'tree'; purge true }",
        "link('') { action :delete }",
        "git('') { repository DIR }",
        "archive_file('mine') { destination '' }",
    ],
)
def test_an_empty_path_is_not_the_working_directory(kitchen, monkeypatch, recipe):
    kitchen.add("files/tree/a", "a")
    (kitchen.dir / "mine").write_text("mine")
    monkeypatch.chdir(kitchen.dir)
    assert "is empty" in kitchen.failure(recipe)
    assert os.listdir(kitchen.dir) == ["mine"]


def test_the_parent_of_a_link_is_that_of_what_it_leads_to(kitchen):
    for name in ("old", "releases/old", "releases/new"):
        (kitchen.dir / name).mkdir(parents=True)
    (kitchen.dir / "current").symlink_to("releases/new")
    kitchen.converge('directory("#{DIR}/current/../old") { recursive true; action :delete }')
    assert ((kitchen.dir / "old").exists(), os.listdir(kitchen.dir / "releases")) == (True, ["new"])


def test_paths_and_commands_start_where_a_recipe_has_moved_to(kitchen, monkeypatch):
    for name in ("build", "sub/build"):
        (kitchen.dir / name).mkdir(parents=True)
    monkeypatch.chdir(kitchen.dir)
    kitchen.run("Dir.chdir('sub'); directory('build') { action :delete }; execute 'touch made'")
    assert ((kitchen.dir / "build").exists(), os.listdir(kitchen.dir / "sub")) == (True, ["made"])


def test_a_umask_decides_the_mode_of_what_is_new(kitchen):
    (kitchen.dir / "old").touch()
    (kitchen.dir / "old").chmod(0o664)
    kitchen.add("resources/secret.rb", "provides :secret; action(:create) { file new_resource.name }")
    kitchen.converge("""
        %w(new old).each { |name| file("#{DIR}/#{name}") { content 'x'; umask '077' } }
        directory("#{DIR}/a/b") { recursive true; umask 0027 }
        secret("#{DIR}/inner") { umask '077' }""")
    modes = [kitchen.mode(name) for name in ("new", "old", "a", "a/b", "inner")]
    assert modes == [0o600, 0o664, 0o750, 0o750, 0o600]


def test_a_folder_without_files_is_no_source_and_purges_nothing(kitchen):
    kitchen.add("chefignore", "*.swp")
    kitchen.add("files/ubuntu/tree/a.swp", "")
    (kitchen.dir / "a").write_text("mine")
    recipe = "remote_directory(DIR) { source 'tree'; purge true }"
    assert "has no files in tree" in kitchen.failure(recipe)
    assert kitchen.read("a") == "mine"
    kitchen.add("files/default/tree/a", "theirs")
    kitchen.converge(recipe)
    assert kitchen.read("a") == "theirs"


def test_verify_uses_the_guard_interpreter(kitchen):
    recipe = """file("#{DIR}/a") { content '1'; guard_interpreter :%s; verify 'echo $0 >shell', cwd: DIR }"""
    assert ":powershell_script is not supported" in kitchen.failure(recipe % "powershell_script")
    kitchen.converge(recipe % "bash")
    assert os.path.basename(kitchen.read("shell")) == "bash\n"
