"""Where the Snakefile, the config and the overlays are: in the package, or in its checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
WORKFLOW = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parents[1]


def overlay(scale: str) -> Path:
    return WORKFLOW / f"workflow/overlays/{scale}.yaml"
