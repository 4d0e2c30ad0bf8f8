"""Computing an item's measures, and finding the item that a claim names."""

import functools
from collections.abc import Callable
from typing import TypeAlias

from deepxplore.reproduction.audit.earlier import measures as earlier
from deepxplore.reproduction.audit.measures import coverage_gains, effort, gains, models, searches
from deepxplore.reproduction.audit.measures.measure import Key, Measure, Measures
from deepxplore.reproduction.audit.results import Results

Item: TypeAlias = Callable[[Results], Measures]  # named as its measures' keys name it

_CLAIMED = (
    models.table01, searches.table02, searches.table05, models.table06, models.table07,
    effort.table08, effort.table09, effort.table10, effort.table11, effort.table12, effort.abstract,
    coverage_gains.figure09, gains.figure10, gains.pollution,
)  # fmt: skip
CLAIMED: dict[str, Item] = {item.__name__: item for item in _CLAIMED}


@functools.lru_cache(maxsize=256)
def measured(results: Results, item: Item) -> dict[Key, Measure]:
    if results.earlier:
        item = earlier.ITEMS.get(item.__name__, item)
    return {measure.key: measure for measure in item(results)}
