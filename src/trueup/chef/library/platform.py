"""Questions about a node's platform: `platform?`, `value_for_platform`, `debian?` and their kind."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from trueup.chef.library.mixins import Mixin
from trueup.ruby.errors import RubyError
from trueup.ruby.values import RArray, RHash, RString, Value, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

PLATFORM = Mixin()

Read = Callable[..., Any]  # an attribute of the node in question, by its path

# Each row names some questions, and after the colon the values for which they are true.
_BY_FAMILY = """
    aix: aix; amazon amazon_linux: amazon; arch arch_linux: arch; debian: debian; dragonflybsd: dragonflybsd;
    fedora: fedora; freebsd: freebsd; gentoo: gentoo; macos osx mac mac_os_x: mac_os_x; netbsd: netbsd;
    openbsd: openbsd; rhel el: rhel; smartos: smartos; solaris2 solaris: solaris2; suse: suse;
    redhat_based: rhel fedora; fedora_derived: rhel fedora amazon; rpm_based: rhel fedora amazon suse;
    windows: windows
"""
_BY_PLATFORM = """
    linuxmint_platform linuxmint linux_mint mint: linuxmint; ubuntu: ubuntu; raspbian: raspbian;
    redhat redhat_enterprise redhat_enterprise_linux: redhat; oracle oracle_linux: oracle; clearos: clearos;
    scientific scientific_linux: scientific; omnios: omnios; openindiana: openindiana;
    centos: centos; macos_platform: mac_os_x;
    opensuse opensuse_platform opensuseleap_platform leap_platform: opensuse opensuseleap;
    solaris_based: solaris2 smartos omnios openindiana; bsd_based: netbsd freebsd openbsd dragonflybsd
"""
_PLATFORMS = """
    aix amazon arch centos clearos debian dragonfly fedora freebsd gentoo mac_os_x netbsd omnios openbsd
    openindiana oracle raspbian redhat scientific slackware smartos solaris2 suse ubuntu windows
"""
_WIDE_MACHINES = "aarch64 amd64 arch64 arm64 ia64 ppc64 ppc64le s390x sparc64 sun4u sun4v x86_64"
_BY_MACHINE = f"""
    _64_bit: {_WIDE_MACHINES}; intel: i86pc i386 i686 x86_64 amd64; i386: i86pc i386 i686; sparc: sun4u sun4v;
    arm: armv6l armv7l armhf aarch64 arm64 arch64; armhf: armv6l armv7l armhf; powerpc: powerpc; ppc64: ppc64;
    ppc64le: ppc64le; s390: s390; s390x: s390x
"""
_HYPERVISORS = "hyperv kvm lxc openvz parallels vbox vmware"
_CLOUDS = "alibaba azure digital_ocean ec2 eucalyptus gce linode oci openstack rackspace softlayer"
_NEVER = "effortless macos_ruby windows_ruby windows_server windows_server_core windows_workstation"


def _reader(rt: ChefRuby, self: Value, node: Value = None) -> Read:
    """Of the node given; else of the receiver, if that is a node; else of this one."""
    if node is None:
        node = self if rt.is_a(self, "Chef::Node") else rt.node
    if node is rt.node:
        own: Read = rt.node.read
        return own

    def read(*path: str) -> Any:
        value = node
        for key in path:
            value = None if value is None else rt.send(value, "[]", RString(key))
        return rt.to_plain(value)

    return read


def _question(names: str, answer: Callable[[Read], bool]) -> None:
    declare = PLATFORM.helper(*(f"{name}?" for name in names.split()))
    declare(lambda rt, self, node=None: answer(_reader(rt, self, node)))


def _is_among(values: str, *path: str) -> Callable[[Read], bool]:
    return lambda read: read(*path) in values.split()


def _runs(system: str, role: str) -> Callable[[Read], bool]:
    return lambda read: (read("virtualization", "system"), read("virtualization", "role")) == (system, role)


def _is_rhel(major: str) -> Callable[[Read], bool]:
    return lambda read: read("platform_family") == "rhel" and read("platform_version").split(".")[0] == major


def _declare_cloud(name: str, *questions: str) -> None:
    """Asks only whether the attribute exists: its content may need a metadata service."""

    @PLATFORM.helper(f"{name}?", *questions)
    def is_in(rt: ChefRuby, self: Value, node: Value = None) -> bool:
        if node is None or node is rt.node:
            return name in rt.settings.automatic
        return truthy(rt.send(node, "key?", RString(name)))


def _declare_questions() -> None:
    tables = {_BY_FAMILY: "platform_family", _BY_PLATFORM: "platform", _BY_MACHINE: "kernel machine"}
    for table, path in tables.items():
        for names, values in (row.split(":") for row in table.split(";")):
            _question(names, _is_among(values, *path.split()))
    for name in _PLATFORMS.split():
        _question(f"{name}_platform", _is_among(name, "platform"))
    for name in _HYPERVISORS.split():
        _question(name, _runs(name, "guest"))
        _question(f"{name}_host", _runs(name, "host"))
    for name in ("linux", "darwin"):
        _question(name, _is_among(name, "os"))
    for major in "678":
        _question(f"rhel{major}", _is_rhel(major))
    for name in ("cloud", *_CLOUDS.split()):
        _declare_cloud(name, *{"digital_ocean": ["digitalocean?"], "eucalyptus": ["euca?"]}.get(name, []))
    _question(_NEVER, lambda read: False)
    _question("_32_bit", lambda read: read("kernel", "machine") not in _WIDE_MACHINES.split())
    _question("centos_stream_platform", lambda read: read("os_release", "name") == "CentOS Stream")
    _question("virtualbox", _runs("vbox", "guest"))
    _question("docker", _is_among("guest", "virtualization", "systems", "docker"))
    _question("guest virtual", _is_among("guest", "virtualization", "role"))
    _question("hypervisor", _is_among("host", "virtualization", "role"))
    _question("physical", lambda read: read("virtualization", "role") != "guest")
    _question(
        "vagrant", lambda read: read("vagrant") is not None or read("etc", "passwd", "vagrant") is not None
    )


_declare_questions()


def _names(rt: ChefRuby, value: Value) -> Iterator[str]:
    """Of a name, a symbol, or nested lists of them."""
    if isinstance(value, RArray):
        for item in value:
            yield from _names(rt, item)
    else:
        yield rt.to_s(value)


def _by_name(rt: ChefRuby, choices: Value) -> dict[str, Value]:
    return {name: value for key, value in rt.hash(choices).pairs() for name in _names(rt, key)}


@PLATFORM.helper("platform?")
def _is_platform(rt: ChefRuby, self: Value, *names: Value) -> bool:
    return _reader(rt, self)("platform") in _names(rt, RArray(names))


@PLATFORM.helper("platform_family?")
def _is_platform_family(rt: ChefRuby, self: Value, *names: Value) -> bool:
    return _reader(rt, self)("platform_family") in _names(rt, RArray(names))


@PLATFORM.helper("platform_version")
def _platform_version(rt: ChefRuby, self: Value, node: Value = None) -> Value:
    version = rt.to_ruby(_reader(rt, self, node)("platform_version"))
    return rt.send(rt.builtin("ChefUtils::VersionString"), "new", version)


@PLATFORM.helper("value_for_platform_family")
def _value_for_platform_family(rt: ChefRuby, self: Value, choices: Value) -> Value:
    values = _by_name(rt, choices)
    return values.get(_reader(rt, self)("platform_family"), values.get("default"))


@PLATFORM.helper("value_for_platform")
def _value_for_platform(rt: ChefRuby, self: Value, choices: Value) -> Value:
    platforms, read = _by_name(rt, choices), _reader(rt, self)
    fallback = platforms.pop("default", None)
    for name, value in platforms.items():
        if not isinstance(value, RHash):
            raise rt.error("ArgumentError", f"value_for_platform needs a hash of versions for '{name}'")
    versions, version = _by_name(rt, platforms.get(read("platform"), RHash())), read("platform_version")
    if version in versions:
        return versions[version]
    fitting = [constraint for constraint in versions if _allows(rt, constraint, version)]
    if fitting[1:]:
        raise rt.error("RuntimeError", f"in value_for_platform, {version} fits each of {', '.join(fitting)}")
    if fitting and truthy(versions[fitting[0]]):
        return versions[fitting[0]]
    return versions.get("default", fallback)


def _allows(rt: ChefRuby, constraint: str, version: str) -> bool:
    if constraint == "default":
        return False
    try:
        parsed = rt.send(rt.builtin("Chef::VersionConstraint::Platform"), "new", RString(constraint))
        return truthy(rt.send(parsed, "include?", RString(version)))
    except RubyError:  # either is not a number, such as Debian's `trixie/sid`
        return False
