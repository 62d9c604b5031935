"""ParsedFile, and modules' providers for built-in types."""


def settings(site):
    site.type(
        "knob",
        "ensurable; newparam(:name); newproperty(:value); newproperty(:target) { defaultto 'HOST/knobs' }",
    )
    site.provider(
        "knob",
        "parsed",
        """
        text_line :comment, match: /^\\s*(#|$)/
        record_line :parsed, fields: %w[name value], separator: /\\s*=\\s*/, joiner: ' = '
        """,
        "{ parent: Puppet::Provider::ParsedFile, default_target: 'HOST/knobs', filetype: :flat }",
    )
    (site.host / "knobs").write_text("# mine\n\na=1\nb = 2\nc = 3\n")


def lines(site, name):
    return [line for line in site.files()[name].splitlines() if not line.startswith("# HEADER")]


def test_parsed_records_are_changed_added_and_removed_among_the_other_lines(site):
    settings(site)
    site.converge("knob { 'a': value => '9'; 'b': ensure => absent; 'd': value => '4' }")
    assert lines(site, "knobs") == ["# mine", "", "a = 9", "c = 3", "d = 4"]
    assert site.files()["knobs"].count("# HEADER") == 1


def test_parsed_records_move_between_files_and_are_purged(site):
    settings(site)
    site.converge("knob { 'a': value => '1', target => 'HOST/more' } resources { 'knob': purge => true }")
    assert (lines(site, "knobs"), lines(site, "more")) == (["# mine", ""], ["a = 1"])


def test_a_file_that_is_named_after_the_prefetch_keeps_its_other_lines(site):
    settings(site)
    (site.host / "more").write_text("# theirs\nx = 1\ny = 2\n")
    site.converge("""
        knob { 'a': value => '1' }
        -> knob { 'z': value => '3', target => Deferred('join', [['HOST', 'more'], '/']) }
        -> knob { 'y': value => '9', target => Deferred('join', [['HOST', 'more'], '/']) }
    """)
    assert lines(site, "more") == ["# theirs", "x = 1", "y = 9", "z = 3"]


def test_a_file_that_only_a_generated_resource_names_keeps_its_other_lines(site):
    settings(site)
    site.type(
        "panel",
        """
        newparam(:name)
        def eval_generate
          %w[z y].map { |name| Puppet::Type.type(:knob).new(name: name, value: '9', target: 'HOST/more') }
        end
        """,
    )
    (site.host / "more").write_text("# theirs\nx = 1\ny = 2\n")
    site.converge("knob { 'a': value => '1' } -> panel { 'p': } -> knob { 'b': value => '7' }")
    assert lines(site, "more") == ["# theirs", "x = 1", "y = 9", "z = 9"]
    assert lines(site, "knobs") == ["# mine", "", "a = 1", "b = 7", "c = 3"]


def test_a_resource_that_is_generated_before_the_prefetch_finds_its_record(site):
    settings(site)
    site.type(
        "panel", "newparam(:name); def eval_generate = Puppet::Type.type(:knob).new(name: 'b', value: '9')"
    )
    site.converge("panel { 'p': }")
    assert lines(site, "knobs") == ["# mine", "", "a = 1", "b = 9", "c = 3"]


def test_a_file_that_was_not_read_is_not_written(site):
    settings(site)
    site.provider(
        "knob",
        "blind",
        """
        record_line :blind, fields: %w[name value]
        def self.targets(resources = nil) = [default_target]
        """,
        "{ parent: Puppet::Provider::ParsedFile, default_target: 'HOST/knobs' }",
    )
    (site.host / "more").write_text("x 1\n")
    site.apply("knob { 'z': value => '3', target => 'HOST/more', provider => blind }")
    assert "more was not read" in str(site.failures)
    assert lines(site, "more") == ["x 1"]


def test_a_deferred_name_and_not_the_title_says_which_record_goes(site):
    settings(site)
    site.converge("""
        knob { 'c': value => '3' } -> knob { 'a': name => Deferred('downcase', ['B']), ensure => absent }
    """)
    assert lines(site, "knobs") == ["# mine", "", "a = 1", "c = 3"]


def test_new_files_are_no_more_readable_than_puppet_makes_them(site):
    settings(site)
    site.type(
        "vault",
        """
        newparam(:name)
        newproperty(:text) do
          def retrieve = File.read('HOST/old')
          def sync
            Puppet::FileSystem.replace_file('HOST/new') { |file| file.write(should) }
            Puppet::FileSystem.replace_file('HOST/old', 0o600) { |file| file.write(should) }
          end
        end
        """,
    )
    (site.host / "old").write_text("")
    (site.host / "old").chmod(0o664)
    site.converge("knob { 'z': value => '3', target => 'HOST/more' } vault { 'v': text => 'secret' }")
    modes = [(site.host / name).stat().st_mode & 0o777 for name in ("more", "new", "old")]
    assert modes == [0o600, 0o640, 0o600]


def test_a_package_provider(site):
    site.provider(
        "package",
        "shelf",
        """
        has_feature :versionable, :install_options
        def self.instances = Dir.children('HOST').map { |n| new(name: n, ensure: File.read("HOST/#{n}")) }
        def query = nil
        def latest = '3'
        def install = File.write("HOST/#{name}", resource[:ensure].is_a?(String) ? resource[:ensure] : latest)
        alias update install
        def uninstall = File.delete("HOST/#{name}")
        """,
        "{ parent: Puppet::Provider::Package }",
    )
    for wanted, files in [
        ("'1'", {"p": "1"}),
        ("latest", {"p": "3"}),
        ("absent", {}),
        ("installed", {"p": "3"}),
    ]:
        assert len(site.converge(f"package {{ 'p': ensure => {wanted}, provider => shelf }}")) == 1
        assert site.files() == files


def test_a_service_provider_is_started_enabled_and_refreshed(site):
    site.provider(
        "service",
        "marker",
        """
        def status = File.exist?('HOST/up') ? :running : :stopped
        def start = File.write('HOST/up', 'started')
        def restartcmd = 'printf restarted >HOST/up'
        def enabled? = File.exist?('HOST/on') ? :true : :false
        def enable = File.write('HOST/on', '')
        def disable = nil
        """,
        "{ parent: :base }",
    )
    code = """
        file { 'HOST/conf': content => '%s' }
        ~> service { 's': ensure => true, enable => true, provider => marker }
    """
    site.converge(code % 1)
    assert site.files() == {"conf": "1", "on": "", "up": "started"}
    site.converge(code % 2)
    assert site.files()["up"] == "restarted"


def test_what_a_built_in_type_cannot_take_from_ruby_is_refused_by_name(site):
    site.provider("package", "my_gem", "", "{ parent: :gem }")
    site.provider("host", "fancy", "")
    site.apply(
        "package { 'p': provider => my_gem } host { 'h': ip => '10.0.0.1', provider => fancy }", noop=True
    )
    assert "inherits from the built-in package provider gem" in site.failures[1]
    assert "the provider fancy is in Ruby" in site.failures[0]
