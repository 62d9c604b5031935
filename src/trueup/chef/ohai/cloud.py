"""The cloud that the host is in. No metadata service is asked unless the operator has named it."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine

# By a part of what the firmware says of itself.
_PROVIDERS = {
    "amazon": "ec2",
    "google compute engine": "gce",
    "7783-7084-3265-9085-8269-3286-77": "azure",
    "digitalocean": "digital_ocean",
    "alibaba": "alibaba",
    "linode": "linode",
    "oraclecloud": "oci",
    "openstack": "openstack",
}
_FIRMWARE = ("bios_vendor", "bios_version", "sys_vendor", "product_name", "chassis_asset_tag")


def provider(machine: Machine) -> str | None:
    firmware = " ".join(machine.text(f"/sys/class/dmi/id/{field}") for field in _FIRMWARE).lower()
    return next((name for part, name in _PROVIDERS.items() if part in firmware), None)


def ec2(machine: Machine, facts: Facts) -> Fact | None:
    metadata = facts.get("ec2_metadata")
    return None if metadata is None else dict(_flattened(metadata, ""))


def _flattened(metadata: Fact, prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in metadata.items():
        name = prefix + key.replace("-", "_")
        if isinstance(value, dict):
            yield from _flattened(value, f"{name}_")
        else:
            yield name, value.split("\n") if key == "security-groups" else value


def cloud(machine: Machine, facts: Facts) -> Fact | None:
    found = ec2(machine, facts)
    if found is None:
        return None
    described = {"provider": "ec2"}
    for reach in ("public", "local"):
        address = found.get(f"{reach}_ipv4")
        described |= known(
            **{
                f"{reach}_ipv4": address,
                f"{reach}_ipv4_addrs": address and [address],
                f"{reach}_hostname": found.get(f"{reach}_hostname"),
            }
        )
    return described
