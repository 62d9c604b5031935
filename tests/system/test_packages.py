"""Package providers against the real package managers, on packages that the tests build."""

import json

import pytest

BUILD_DEBS = r"""
mkdir -p /srv/debs && cd /srv/debs
deb() {
    dir=$(mktemp -d); chmod 755 $dir; mkdir $dir/DEBIAN $dir/etc
    printf 'Package: %s\nVersion: %s\n%b' "$@" >$dir/DEBIAN/control
    printf 'Architecture: all\nMaintainer: a\nDescription: a\n' >>$dir/DEBIAN/control
    echo $2 >$dir/etc/$1.conf; echo /etc/$1.conf >$dir/DEBIAN/conffiles
    file=$1_$2.deb
    dpkg-deb -Znone --build $dir $file
    dpkg-deb --field $file >>Packages
    printf 'Size: %s\nSHA256: %s\nFilename: %s\n\n' $(stat -c%s $file) $(sha256sum $file) >>Packages
}
for name in one two three four waiting loose; do deb $name 1.0; done
for version in 1.0 1.5 2.0~rc1 2.0; do deb stepped $version; deb held $version; done
deb real 1.0 'Provides: imagined (= 1.0)\n'
mkdir /root/sources && mv /etc/apt/sources.list* /root/sources
echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
apt-get update
"""
BUILD_RPMS = r"""
mkdir -p /srv/rpms /etc/yum.repos.d && cd /srv/rpms
package() {
    printf 'Name: %s\nVersion: %s\n%b\n' "$@" >/tmp/spec
    printf 'Release: 1\nSummary: a\nLicense: MIT\nBuildArch: noarch\n%%description\na\n%%files\n' >>/tmp/spec
    rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/spec
}
package one 1.0; package two 1.0 'Provides: imagined'; package needy 1.0 'Requires: one'
for version in 1.0 1.5 2.0; do package stepped $version 'Epoch: 3'; done
for stream in 1 2; do
    echo "--- {document: modulemd, version: 2, data: {name: stack, stream: '$stream', version: 1, context: c,
      arch: noarch, summary: a, description: a, license: {module: [MIT]}, profiles: {small: {rpms: [two]}}}}"
done >modules.yaml
createrepo_c --quiet .
"""
BUILD_WHEELS = r"""
import pathlib, zipfile
pathlib.Path("/srv/wheels").mkdir()
for version in ("1.0", "1.5", "2.0", "3.0rc1"):
    with zipfile.ZipFile(f"/srv/wheels/my_tool-{version}-py3-none-any.whl", "w") as wheel:
        info = f"my_tool-{version}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: my_tool\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", f"{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,\n")
"""
BUILD_GEMS = r"""
mkdir /srv/gems && cd /srv/gems
ruby -rrubygems/package -e '%w[1.0 2.0].each { |v|
    Gem::Package.build(Gem::Specification.new("tool", v) { |s| s.summary = "a" }, true) }'
"""


@pytest.fixture(scope="module")
def node(host):
    tools = "rpm dnf createrepo-c python3-pip ruby"
    host.sh(f"apt-get install -qy --no-install-recommends {tools}")
    host.sh(BUILD_DEBS)
    return host


def converge(host, manifest):
    host.apply(manifest)
    host.apply(manifest, status=0)


def dpkg_state(host, name):
    return host.sh(f"dpkg-query -Wf '${{db:Status-Abbrev}}${{Version}}' {name} || true")


def test_neighbours_share_a_transaction_and_a_quiet_run_starts_no_program(node):
    manifest = "package { ['one', 'two']: }"
    node.apply(manifest)
    assert node.sh("grep ^Commandline /var/log/apt/history.log").splitlines()[-1].endswith("install one two")
    node.sh(
        "mkdir /tmp/broken; for p in apt-{get,cache} dpkg{,-query}; do ln -s /bin/false /tmp/broken/$p; done"
    )
    node.sh("PATH=/tmp/broken:$PATH trueup apply --detailed-exitcodes /root/manifest.pp")


def test_bad_names_fail_alone_and_never_become_options_or_patterns(node):
    node.sh("apt-get install -qy one")
    bad = ["no-such", "one-", "--purge", "fou.", "?name(loose)"]
    node.apply(f"package {{ {['three', *bad, 'four']}: }}", "--report", "/tmp/report.json", status=6)
    statuses = json.loads(node.read("/tmp/report.json"))["resource_statuses"].values()
    assert sorted(status["title"] for status in statuses if status["failed"]) == sorted(bad)
    assert [dpkg_state(node, name) for name in ("one", "three", "four", "loose")] == [*["ii 1.0"] * 3, ""]


def test_apt_versions_ranges_latest_absent_and_purged(node):
    steps = {
        "1.0": "ii 1.0",
        ">1.0 <2.0": "ii 2.0~rc1",
        "latest": "ii 2.0",
        "1.5": "ii 1.5",
        "absent": "rc 1.5",
    }
    for ensure, state in {**steps, "purged": ""}.items():
        converge(node, f"package {{ 'stepped': ensure => '{ensure}' }}")
        assert dpkg_state(node, "stepped") == state
    assert "range" in node.apply("package { 'stepped': ensure => '>9' }", status=4).stderr


def test_a_held_package_is_stable_and_stays_held(node):
    converge(node, "package { 'held': ensure => '1.0', mark => hold }")
    node.apply("package { 'held': ensure => installed }", status=0)
    node.apply("package { 'held': ensure => latest }", status=4)
    node.write("/etc/held.conf", "edited\n")
    converge(node, "package { 'held': ensure => '1.5' }")
    assert (dpkg_state(node, "held"), node.read("/etc/held.conf")) == ("hi 1.5", "edited\n")
    converge(node, "package { 'held': ensure => latest, mark => none, configfiles => replace }")
    assert (dpkg_state(node, "held"), node.read("/etc/held.conf")) == ("ii 2.0", "2.0\n")


def test_a_virtual_name_is_stable_and_removes_its_provider_only_if_allowed(node):
    converge(node, "package { 'imagined': }")
    node.apply("package { 'imagined': ensure => absent }", status=0)
    converge(node, "package { 'imagined': ensure => purged, allow_virtual => true }")
    assert dpkg_state(node, "real") == ""


def test_dpkg_waits_for_a_lock_that_is_held_for_ten_seconds(node):
    holder = "import fcntl, time; f = open('/var/lib/dpkg/lock-frontend', 'w'); fcntl.lockf(f, fcntl.LOCK_EX)"
    node.sh(f"""python3 -c "{holder}; open('/tmp/held', 'w'); time.sleep(10)" >/dev/null 2>&1 &
        until [ -e /tmp/held ]; do sleep 0.1; done""")
    node.write("/root/answers", "waiting waiting/colour string blue\n")
    converge(
        node,
        """package { 'waiting':
             ensure => latest, provider => dpkg, source => '/srv/debs/waiting_1.0.deb',
             responsefile => '/root/answers'
           }""",
    )
    assert "blue" in node.sh("debconf-show waiting")


def test_dnf_and_rpm(node):
    node.sh(BUILD_RPMS)
    prelude = """
        yumrepo { 'local': descr => 'Local', baseurl => 'file:///srv/rpms', gpgcheck => false }
        Package { provider => dnf }
    """

    def installed():
        return node.sh("rpm -qa --qf '%{NAME}-%{VERSION}\n' | sort").split()

    node.apply(prelude + "package { ['needy', 'no-such', 'imagined']: }", status=6)
    node.apply(prelude + "package { ['needy.noarch', 'imagined']: }", status=0)
    for ensure, version in {"1.5-1": "1.5", "latest": "2.0", "<3:1.5": "1.0"}.items():
        converge(node, prelude + f"package {{ 'stepped': ensure => '{ensure}' }}")
        assert installed() == ["needy-1.0", "one-1.0", f"stepped-{version}", "two-1.0"]
    node.apply(prelude + "package { 'one': ensure => absent }", status=4)
    source = "/srv/rpms/noarch/stepped-2.0-1.noarch.rpm"
    converge(
        node,
        f"""{prelude} package {{
            'one': ensure => purged;
            'two': ensure => absent, provider => rpm;
            'stepped': ensure => latest, provider => rpm, source => '{source}';
        }}""",
    )
    assert installed() == ["stepped-2.0"]
    small = ("'1', flavor => small", ["two-1.0"])
    for attributes, packages in (small, ("'2'", []), small, ("disabled", ["two-1.0"])):
        converge(node, f"package {{ 'stack': provider => dnfmodule, ensure => {attributes} }}")
        assert installed() == ["stepped-2.0", *packages]


def test_pip(node):
    node.run("python3", "-c", BUILD_WHEELS)
    options = "['--break-system-packages', '--no-index', {'--find-links' => '/srv/wheels'}]"
    for ensure, listing in {">=1.1 <2": "my_tool-1.5", "latest": "my_tool-2.0", "absent": ""}.items():
        converge(
            node,
            f"""package {{ 'My-Tool': ensure => '{ensure}', provider => pip,
                  install_options => {options}, uninstall_options => '--break-system-packages' }}""",
        )
        assert (
            node.sh("ls /usr/local/lib/python3*/dist-packages").strip().removesuffix(".dist-info") == listing
        )


def test_gem(node):
    node.sh(BUILD_GEMS)
    gem = "package {{ 'tool': ensure => '{}', provider => gem, source => '/srv/gems/tool-{}.gem', {} }}"
    converge(node, gem.format("~> 1.0", "1.0", "install_options => '--local'"))
    converge(node, gem.format("2.0", "2.0", "install_options => '--local'"))
    assert node.sh("ls /var/lib/gems/*/gems").split() == ["tool-1.0", "tool-2.0"]
    converge(node, gem.format("absent", "2.0", ""))
    assert node.sh("ls /var/lib/gems/*/gems") == ""
