"""The page of a comparison, or of a suite."""

import os
from pathlib import Path

from deepxplore import files
from deepxplore.comparison import result as words
from deepxplore.comparison.result import ROLES, Comparison
from deepxplore.suites.gallery import Gallery, gallery_page
from deepxplore.suites.pages import render_page
from deepxplore.suites.suite import Suite


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<meta name="generator" content="deepxplore">' in file.read(400)


def write_report(result: Comparison | Suite, path: str | os.PathLike[str]) -> None:
    """Write one HTML page that needs no other file.

    Args:
        result: What `compare` or `generate` returned.
        path: Where to write it.
    """
    if isinstance(result, Suite):
        page = gallery_page(result, Path(path).stem)
    else:
        page = render_page(
            Path(__file__).parent / "templates/comparison.html",
            result=result,
            words=words,
            gallery=Gallery(result.suite, ROLES),
        )
    files.write_text(Path(path), page)
