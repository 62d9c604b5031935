"""Network links and addresses, asked of the kernel over rtnetlink(7)."""

from __future__ import annotations

import os
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

_RTM_GETLINK, _RTM_GETADDR = 18, 22
_NLMSG_ERROR, _NLMSG_DONE = 2, 3
_DUMP_REQUEST = 0x301
_IFLA_ADDRESS, _IFLA_IFNAME, _IFLA_MTU, _IFLA_OPERSTATE = 1, 3, 4, 16
_IFA_ADDRESS, _IFA_LOCAL, _IFA_LABEL = 1, 2, 3
_HEADER, _LINK, _ADDRESS, _ATTRIBUTE = map(struct.Struct, ("=IHHII", "=BxHiII", "=BBBBI", "=HH"))
_STATES = ("unknown", "notpresent", "down", "lowerlayerdown", "testing", "dormant", "up")


class Link(NamedTuple):
    number: int
    name: str
    mtu: int
    mac: str
    state: str


class Address(NamedTuple):
    link: int
    address: str
    prefix_length: int
    flags: int = 0
    label: str = ""  # of an alias, such as eth0:1


def read_links() -> list[Link]:
    return [parse_link(message) for message in _dump(_RTM_GETLINK, _LINK.size)]


def read_addresses() -> list[Address]:
    messages = _dump(_RTM_GETADDR, _ADDRESS.size)
    return [parse_address(message) for message in messages if message[0] in (socket.AF_INET, socket.AF_INET6)]


def parse_link(message: bytes) -> Link:
    attributes = _attributes(message[_LINK.size :])
    return Link(
        number=_LINK.unpack_from(message)[2],
        name=_text(attributes[_IFLA_IFNAME]),
        mtu=struct.unpack("=I", attributes[_IFLA_MTU])[0],
        mac=attributes.get(_IFLA_ADDRESS, b"").hex(":"),
        state=_STATES[attributes.get(_IFLA_OPERSTATE, b"\0")[0]],
    )


def parse_address(message: bytes) -> Address:
    family, prefix_length, flags, _, link = _ADDRESS.unpack_from(message)
    attributes = _attributes(message[_ADDRESS.size :])
    packed = attributes.get(_IFA_LOCAL) or attributes[_IFA_ADDRESS]  # with a peer, IFA_ADDRESS is the peer's
    label = _text(attributes.get(_IFA_LABEL, b""))
    return Address(link, socket.inet_ntop(family, packed), prefix_length, flags, label)


def _dump(kind: int, request_size: int) -> Iterator[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        kernel.send(
            _HEADER.pack(_HEADER.size + request_size, kind, _DUMP_REQUEST, 1, 0) + bytes(request_size)
        )
        while True:
            for reply, message in _records(kernel.recv(1 << 16), _HEADER):
                if reply == _NLMSG_DONE:
                    return
                if reply == _NLMSG_ERROR:
                    code = -struct.unpack_from("=i", message)[0]
                    raise OSError(code, os.strerror(code))
                yield message


def _records(data: bytes, header: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Messages and attributes alike start with their length and type, and are padded to four bytes."""
    offset = 0
    while offset + header.size <= len(data):
        length, kind = header.unpack_from(data, offset)[:2]
        yield kind, data[offset + header.size : offset + length]
        offset += (max(length, header.size) + 3) & ~3


def _attributes(data: bytes) -> dict[int, bytes]:
    return dict(_records(data, _ATTRIBUTE))


def _text(data: bytes) -> str:
    return data.rstrip(b"\0").decode(errors="replace")
