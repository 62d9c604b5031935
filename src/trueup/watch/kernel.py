"""Calls of the C library that the standard library does not offer: to watch files, and to shed memory."""

import ctypes
import gc
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# inotify and fanotify agree on these.
MODIFY, ATTRIB, CLOSE_WRITE = 0x2, 0x4, 0x8
MOVED_FROM, MOVED_TO, CREATE, DELETE = 0x40, 0x80, 0x100, 0x200
OVERFLOW, IS_DIRECTORY = 0x4000, 0x4000_0000
GONE = MOVED_FROM | DELETE
ENTRIES = GONE | MOVED_TO | CREATE

UNMOUNT, IGNORED = 0x2000, 0x8000
_IN_ONLYDIR, _IN_EXCL_UNLINK, _IN_MASK_ADD = 0x100_0000, 0x400_0000, 0x2000_0000
_INOTIFY_EVENT = struct.Struct("iIII")

_FAN_CLOEXEC, _FAN_NONBLOCK, _FAN_REPORT_DFID_NAME = 0x1, 0x2, 0xC00
_FAN_MARK_ADD, _FAN_MARK_FLUSH, _FAN_EVENT_ON_CHILD = 0x1, 0x80, 0x800_0000
_FAN_EVENT = struct.Struct("IBxHQii")  # length, version, header length, mask, fd, pid
_FAN_PLACE = struct.Struct("BxH8sIi")  # kind, length, file system, handle length, handle type
_AT_FDCWD, _AT_SYMLINK_FOLLOW, _AT_HANDLE_FID, _MAX_HANDLE = -100, 0x400, 0x200, 128

_BUFFER = 1 << 16
_MAX_READS = 16  # at a time, so that a flood cannot keep the caller from its other work

_libc = ctypes.CDLL(None, use_errno=True)


class Inotify:
    def __init__(self) -> None:
        self.descriptor = _checked(_libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def add(self, directory: str, mask: int) -> int:
        flags = mask | _IN_ONLYDIR | _IN_EXCL_UNLINK | _IN_MASK_ADD
        return _checked(_libc.inotify_add_watch(self.descriptor, os.fsencode(directory), flags))

    def remove(self, watch: int) -> None:
        _libc.inotify_rm_watch(self.descriptor, watch)  # which fails only if the kernel did it already

    def events(self) -> Iterator[tuple[int, int, str]]:
        """Each is a watch, a mask and a name. Of many writes to one file, the first stands for all."""
        writes: set[bytes] = set()
        for data in _pending(self.descriptor):
            offset = 0
            while offset < len(data):
                watch, mask, _, length = _INOTIFY_EVENT.unpack_from(data, offset)
                event = data[offset : (offset := offset + _INOTIFY_EVENT.size + length)]
                if event not in writes:
                    if mask & (MODIFY | CLOSE_WRITE):
                        writes.add(event)
                    yield watch, mask, os.fsdecode(event[_INOTIFY_EVENT.size :].rstrip(b"\0"))


class DirectoryId(NamedTuple):
    file_system: int
    handle: bytes


class Fanotify:
    """Tells which process changed a file. It only listens: no process ever waits for it."""

    def __init__(self) -> None:
        flags = _FAN_CLOEXEC | _FAN_NONBLOCK | _FAN_REPORT_DFID_NAME
        self.descriptor = _checked(_libc.fanotify_init(flags, os.O_RDONLY))

    def add(self, directory: str, mask: int) -> DirectoryId:
        self._mark(_FAN_MARK_ADD, mask | _FAN_EVENT_ON_CHILD | IS_DIRECTORY, directory)
        return DirectoryId(os.statvfs(directory).f_fsid & 0xFFFF_FFFF, _handle(directory))

    def remove_all(self) -> None:
        self._mark(_FAN_MARK_FLUSH, 0, "/")

    def events(self) -> Iterator[tuple[int, DirectoryId, str]]:
        """Each is a pid, a directory and a name."""
        for data in _pending(self.descriptor):
            offset = 0
            while offset < len(data):
                length, _, header, _, _, pid = _FAN_EVENT.unpack_from(data, offset)
                if length > header:
                    _, size, file_system, handle_size, _ = _FAN_PLACE.unpack_from(data, offset + header)
                    rest = data[offset + header + _FAN_PLACE.size : offset + header + size]
                    directory = DirectoryId(struct.unpack("II", file_system)[0], rest[:handle_size])
                    yield pid, directory, os.fsdecode(rest[handle_size:].partition(b"\0")[0])
                offset += length

    def _mark(self, action: int, mask: int, path: str) -> None:
        _checked(
            _libc.fanotify_mark(self.descriptor, action, ctypes.c_uint64(mask), _AT_FDCWD, os.fsencode(path))
        )


def release_memory() -> None:
    """Gives back what a whole run has left behind, which would else be held until the next."""
    gc.collect()
    if trim := getattr(_libc, "malloc_trim", None):  # musl has none, and needs none
        trim(0)


def _handle(path: str) -> bytes:
    buffer, mount = (
        ctypes.create_string_buffer(struct.pack("I", _MAX_HANDLE), 8 + _MAX_HANDLE),
        ctypes.c_int(),
    )
    arguments = (_AT_FDCWD, os.fsencode(path), buffer, ctypes.byref(mount))
    if _libc.name_to_handle_at(*arguments, _AT_SYMLINK_FOLLOW | _AT_HANDLE_FID) < 0:
        _checked(_libc.name_to_handle_at(*arguments, _AT_SYMLINK_FOLLOW))  # before Linux 6.5
    return buffer.raw[8 : 8 + struct.unpack_from("I", buffer.raw)[0]]


def _pending(descriptor: int) -> Iterator[bytes]:
    with suppress(BlockingIOError):
        for _ in range(_MAX_READS):
            yield os.read(descriptor, _BUFFER)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
