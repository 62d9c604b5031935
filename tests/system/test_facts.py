"""`trueup facts` beside real Facter, on the same host."""

import json
import re

# These change from one moment to the next, so only their types are compared.
MOVING = re.compile(
    r"load_averages|(system_)?uptime|memory\.\w+\.(available|used|capacity)|(memory|swap)free"
    r"|mountpoints\..*\.(available|used|capacity)|processors\.speed"
)
# There is no Ruby to describe, and Facter sees beyond a container only with virt-what or lspci.
DIFFERENT = re.compile(r"ruby|hypervisors\.(?!lxc)")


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
        ip address add 192.0.2.7/28 dev eth0 label eth0:1
        ip address add 2001:db8::7/64 dev eth0 nodad
        mkdir '/mnt/a b' && mount -t tmpfs -o size=1m none '/mnt/a b'
    """)
    theirs = json.loads(peer.sh("FACTER_role=web facter --json --show-legacy"))
    ours = json.loads(peer.sh("FACTER_role=web trueup facts --json --show-legacy"))
    assert {"os", "networking", "mountpoints", "ssh", "ipaddress", "site", "scripted"} <= theirs.keys()
    ours, theirs = flattened(ours), flattened(theirs)
    both = {path: (ours.get(path), theirs.get(path)) for path in {*ours, *theirs}}
    assert {path: pair for path, pair in both.items() if pair[0] != pair[1]} == {}
