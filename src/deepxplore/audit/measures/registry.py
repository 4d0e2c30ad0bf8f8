"""The measures of each item, by the item's name."""

import functools
from collections.abc import Callable

from deepxplore.audit.measures import effort, gains, models, searches
from deepxplore.audit.measures.measure import Key, Measure, Measures
from deepxplore.audit.results import Results

_FUNCTIONS = (
    models.table01, searches.table02, searches.table05, models.table06, models.table07,
    effort.table08, effort.table12, effort.abstract, gains.figure09, gains.figure10,
    gains.pollution, searches.survival, searches.coverage_term, searches.searches,
)  # fmt: skip
_ITEMS: dict[str, Callable[[Results], Measures]] = {
    **{function.__name__: function for function in _FUNCTIONS},
    **{item: functools.partial(effort.sweep, item) for item in effort.SWEEPS},
}


@functools.lru_cache(maxsize=64)
def measured(results: Results, item: str) -> dict[Key, Measure]:
    return {measure.key: measure for measure in _ITEMS[item](results)}
