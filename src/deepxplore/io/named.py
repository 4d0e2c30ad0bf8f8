"""A user's own code, named as `package.module:name`. The working folder is searched too."""

import functools
import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

NAMED = r"[\w.]+:[\w.]+"


def _with_working_folder() -> None:
    if "" not in sys.path:
        sys.path.append("")


def imported(name: str) -> Any:
    """It raises whatever the user's module does."""
    module, inner = name.split(":")
    _with_working_folder()
    return functools.reduce(getattr, inner.split("."), importlib.import_module(module))


def sources_of(name: str) -> list[Path]:
    """The module's file, found without running it; and any in the working folder that it hides."""
    module = name.partition(":")[0]
    _with_working_folder()
    try:
        found = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        found = None
    paths = [Path(found.origin)] if found and found.origin else []
    return [path for path in (*paths, Path(f"{module.replace('.', '/')}.py")) if path.is_file()]
