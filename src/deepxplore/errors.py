"""The errors and notices that users are meant to see."""

import errno
import sys
from contextvars import ContextVar
from typing import get_args

quiet = ContextVar("quiet", default=False)


class InputError(ValueError):
    """Bad input. The message names the file or argument, the cause and the fix."""


def notice(text: str) -> None:
    if not quiet.get():
        print(f"Note: {text}", file=sys.stderr)


def shows_progress() -> bool:
    """A bar is for someone who is watching, and not for a log."""
    return sys.stderr.isatty() and not quiet.get()


def require_choice(name: str, value: object, literal: object) -> None:
    if value not in get_args(literal):
        raise InputError(f"{name} is {value!r}. Choose from {get_args(literal)}.")


def require_version(what: object, found: object, supported: int) -> None:
    """Refuse a stored format that this release cannot read."""
    if not str(found).isdigit() or int(str(found)) < 1:
        raise InputError(f"{what}: it has no valid format version. Generate the file again.")
    if int(str(found)) > supported:
        raise InputError(
            f"{what}: it has format version {found}, and this release reads up to {supported}. "
            "Upgrade deepxplore."
        )


def explain(error: InputError | OSError) -> str:
    if isinstance(error, InputError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{place}the disk is full. Free some space and run the same command again."
    return f"{place}{error.strerror or error}. Check the path and its permissions."
