"""Tables 3 and 4: the features that changed in malware that a model now calls benign."""

import json
from dataclasses import dataclass

from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.render.formats import Cell, Table
from deepxplore.reproduction.render.layout import finish, number


@dataclass(frozen=True)
class Evasions:
    """Two malware inputs that a model now calls benign, from different seeds."""

    dataset: str
    heading: str
    most: int  # features listed for each
    note: str

    trials = ("differences_examples",)

    def __call__(self, results: Results) -> Table:
        examples = dict(results.each("differences_examples")).get(self.dataset)
        chosen = [] if examples is None else examples.drop_duplicates("seed_index")[:2].itertuples()
        lines = [
            {
                "dataset": self.dataset,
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
            for feature, before, after in json.loads(example.changes)[: self.most]
        ]
        shown = ("model", "feature", "before", "after", "features_changed", "basis")
        rows = [
            [Cell(f"Input {x['input']}"), *(Cell(number(x[n], 0)) for n in shown)] for x in lines
        ]
        header = ["Input", "Fooled", "Feature", "Before", "After", "Changed|in all", "Basis"]
        notes = (
            [self.note]
            if lines or self.dataset not in results.ready
            else ["No such input was found."]
        )
        return finish(
            results, self.heading, header, rows, lines, labels=3, notes=notes, only=self.dataset
        )
