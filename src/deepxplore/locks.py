"""Locks between processes. They end with the process, even one that is killed."""

import contextlib
import errno
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextlib.contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Without `wait`, raises TimeoutError if another process has the lock."""
    with contextlib.ExitStack() as held:
        try:
            # A marker file in place of the lock would outlive a killed process.
            held.enter_context(FileLock(path, blocking=wait, fallback_to_soft=False))
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            print(
                f"{path.parent}: its file system has no locks. Run one at a time.", file=sys.stderr
            )
        yield
