"""`trueup facts` beside real Facter, on the same host."""

import json
import re

from tools.testbed import wait_until

# These change from one moment to the next, so only their types are compared.
MOVING = re.compile(
    r"load_averages|(system_)?uptime|memory\.\w+\.(available|used|capacity)|(memory|swap)free|processors\.speed"
)
# There is no Ruby to describe. For the others, Facter needs a program or a gem that the host lacks.
DIFFERENT = re.compile(r"ruby|hypervisors\.(?!lxc)|lsbdist(id|codename|description)|mountpoints")


def flattened(value, path=""):
    if isinstance(value, dict) and value:
        return {k: v for key, item in value.items() for k, v in flattened(item, f"{path}{key}.").items()}
    if DIFFERENT.match(path):
        return {}
    return {path[:-1]: type(value) if MOVING.match(path) else value}


def test_core_legacy_and_external_facts_match_facter(peer):
    peer.write("/etc/facter/facts.d/a.txt", "Rack=7\nclash=a\n")
    peer.write("/etc/facter/facts.d/b.yaml", "site: {ports: [80, 443], live: yes}\nclash: b\n")
    peer.write("/etc/facter/facts.d/c.sh", "#!/bin/sh\necho '{\"scripted\": [1]}'\n")
    peer.sh("""
        chmod +x /etc/facter/facts.d/c.sh
        ip address add 192.0.2.7/28 dev eth0 label eth0:1 noprefixroute
        ip address add 2001:db8::7/64 dev eth0 nodad
    """)
    wait_until(lambda: not peer.sh("ip -6 address show tentative"), "the link-local address to settle")
    theirs = json.loads(peer.sh("FACTER_role=web facter --json --show-legacy"))
    ours = json.loads(peer.sh("FACTER_role=web trueup facts --json --show-legacy"))
    assert {"os", "networking", "ssh", "ipaddress", "site", "scripted"} <= theirs.keys()
    ours, theirs = flattened(ours), flattened(theirs)
    both = {path: (ours.get(path), theirs.get(path)) for path in {*ours, *theirs}}
    assert {path: pair for path, pair in both.items() if pair[0] != pair[1]} == {}


def test_mountpoints_match_findmnt(peer):
    peer.sh("mkdir '/mnt/a b' && mount -t tmpfs -o size=1m none '/mnt/a b' && fallocate -l 256K '/mnt/a b/f'")
    ours = json.loads(peer.sh("trueup facts --json mountpoints"))["mountpoints"]
    listing = json.loads(peer.sh("findmnt --json --list --bytes -o TARGET,FSTYPE,SIZE"))["filesystems"]
    theirs = {row["target"]: (row["fstype"], row["size"] or 0) for row in listing}
    assert {path: (mount["filesystem"], mount["size_bytes"]) for path, mount in ours.items()} == {
        path: row
        for path, row in theirs.items()
        if row[0] == "tmpfs" or not path.startswith(("/proc", "/sys"))
    }
    mount = ours["/mnt/a b"]
    assert (mount["size"], mount["used"], mount["capacity"]) == ("1.00 MiB", "256.00 KiB", "25.00%")
