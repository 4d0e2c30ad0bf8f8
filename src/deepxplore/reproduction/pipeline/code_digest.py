"""A fingerprint of what some modules do, blind to comments, docstrings and layout."""

import ast
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

from deepxplore import files

PACKAGE = Path(__file__).parents[2]


def _source(module: str, package: Path) -> Path | None:
    top, *inner = module.split(".")
    path = package.joinpath(*inner).with_suffix(".py")
    return path if top == "deepxplore" and inner and path.is_file() else None


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _data_files(tree: ast.AST, folder: Path) -> list[Path]:
    """The files beside a module that it names in a string, such as pins and templates."""
    texts = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    beside = [path for path in files.visible_files(folder) if path.suffix not in (".py", ".pyc")]
    return [path for path in beside if path.relative_to(folder).as_posix() in texts]


def _outline(node: object) -> object:
    """The tree as plain values. What `ast.unparse` and `ast.dump` give depends on the Python."""
    if isinstance(node, ast.JoinedStr):  # Python 3.12 pads these with empty texts
        return {"JoinedStr": [_outline(x) for x in node.values if getattr(x, "value", x) != ""]}
    if isinstance(node, ast.AST):
        fields = {name: _outline(x) for name, x in ast.iter_fields(node) if x not in (None, [])}
        return {type(node).__name__: fields}
    return list(map(_outline, node)) if isinstance(node, list) else repr(node)


@functools.cache
def _read(path: Path) -> tuple[str, frozenset[str]]:
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    data = [files.sha256(each) for each in _data_files(tree, path.parent)]
    return files.digest([_outline(tree), data]), frozenset(_imports(tree))


def code_digest(modules: Iterable[str], package: Path = PACKAGE) -> str:
    """Covers the modules and all of the package that they import."""
    digests, waiting = {}, list(modules)
    while waiting:
        module = waiting.pop()
        if module not in digests and (path := _source(module, package)):
            digests[module], imported = _read(path)
            waiting += imported
    return files.digest(digests)
