"""The measures of each item, by the item's name."""

import functools
from collections.abc import Callable

from deepxplore.audit.earlier import measures as earlier
from deepxplore.audit.measures import coverage_gains, effort, gains, models, searches
from deepxplore.audit.measures.measure import Key, Measure, Measures
from deepxplore.audit.results import Results

_FUNCTIONS = (
    models.table01, searches.table02, searches.constraints, searches.table05, models.table06,
    models.whole_test_set, models.table07, effort.table08, effort.table12, effort.abstract,
    coverage_gains.figure09, gains.figure10, gains.retraining, gains.pollution, searches.survival,
    searches.coverage_term, searches.searches,
)  # fmt: skip
_ITEMS: dict[str, Callable[[Results], Measures]] = {
    **{function.__name__: function for function in _FUNCTIONS},
    **{item: functools.partial(effort.sweep, item) for item in effort.SWEEPS},
}


@functools.lru_cache(maxsize=64)
def measured(results: Results, item: str) -> dict[Key, Measure]:
    items = _ITEMS | earlier.ITEMS if results.earlier else _ITEMS
    return {measure.key: measure for measure in items[item](results)}
