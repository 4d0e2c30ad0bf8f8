"""Tables 3 and 4: the features that changed in malware that a model now calls benign."""

import json

from deepxplore.audit.results import Results
from deepxplore.render.formats import Cell, Table
from deepxplore.render.layout import finish, number


def evasions(dataset: str, heading: str, most: int, note: str, results: Results) -> Table:
    """Two malware inputs that a model now calls benign, from different seeds."""
    examples = dict(results.each("differences_examples")).get(dataset)
    chosen = [] if examples is None else examples.drop_duplicates("seed_index")[:2].itertuples()
    lines = [
        {
            "dataset": dataset,
            "input": place,
            "seed_index": example.seed_index,
            "model": json.loads(example.models)[example.target],
            "feature": feature,
            "before": before,
            "after": after,
            "features_changed": example.changed,
            "basis": example.basis,
        }
        for place, example in enumerate(chosen, 1)
        for feature, before, after in json.loads(example.changes)[:most]
    ]
    shown = ("model", "feature", "before", "after", "features_changed", "basis")
    rows = [[Cell(f"Input {x['input']}"), *(Cell(number(x[n], 0)) for n in shown)] for x in lines]
    header = ["Input", "Fooled", "Feature", "Before", "After", "Changed|in all", "Basis"]
    notes = [note] if lines or dataset not in results.ready else ["No such input was found."]
    return finish(results, heading, header, rows, lines, labels=3, notes=notes, only=dataset)
