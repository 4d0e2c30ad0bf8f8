"""The page of a comparison, or of a suite."""

import os
from pathlib import Path

from deepxplore.comparison import result as words
from deepxplore.comparison.result import ROLES, Comparison
from deepxplore.suites.gallery import Gallery, gallery_page
from deepxplore.suites.pages import render_page, write_page
from deepxplore.suites.suite import Suite, job_of


def write_report(
    result: Comparison | Suite, path: str | os.PathLike[str], *, force: bool = False
) -> None:
    """Write one HTML page that needs no other file.

    Args:
        result: What `compare` or `generate` returned.
        path: Where to write it.
        force: Whether to replace a file that is not the page of this same comparison or search.
    """
    if isinstance(result, Suite):
        write_page(Path(path), gallery_page(result, Path(path).stem), job_of(result), force)
        return
    page = render_page(
        Path(__file__).parent / "templates/comparison.html",
        result=result,
        words=words,
        gallery=Gallery(result.suite, ROLES),
    )
    write_page(Path(path), page, result.suite.job, force)
