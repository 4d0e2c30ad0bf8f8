"""The methods that are known by name."""

from deepxplore.errors import InputError
from deepxplore.search.methods.base import Method
from deepxplore.search.methods.paper import Paper
from deepxplore.search.methods.released import Released
from deepxplore.search.methods.single_model import PGD, DLFuzz
from deepxplore.search.methods.strong import Strong

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (Paper, Released, Strong, DLFuzz, PGD)
}


def as_method(search: str | Method) -> Method:
    if isinstance(search, Method):
        return search
    if search not in METHODS:
        raise InputError(f"Unknown search '{search}'. Choose from: {', '.join(METHODS)}.")
    return METHODS[search]()
