"""Whether someone is still at work on the host, so that a repair would get in their way."""

import fcntl
import os
import signal
import stat

from trueup.host.locks import posix_lock_holder

_PACKAGE_LOCKS = (
    "/var/lib/dpkg/lock-frontend",
    "/var/lib/dpkg/lock",
    "/var/lib/rpm/.rpm.lock",
    "/usr/lib/sysimage/rpm/.rpm.lock",
)


def package_manager_runs() -> bool:
    return any(posix_lock_holder(path) is not None for path in _PACKAGE_LOCKS)


def is_being_written(path: str) -> bool:
    """The kernel refuses a read lease exactly when some process has the file open for writing."""
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            return False
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY)
    except OSError:
        return False
    try:
        # A writer who comes during the lease makes the kernel send a signal, and SIGIO would end us.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False
