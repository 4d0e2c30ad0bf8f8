"""Tables 3 and 4: the features that changed in malware that a model now calls benign."""

import json
from dataclasses import dataclass

from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.render.formats import Cell, Table
from deepxplore.reproduction.render.layout import finish, number

_COLUMNS = 3


@dataclass(frozen=True)
class Evasions:
    """Two malware inputs that a model now calls benign, from different seeds."""

    dataset: str
    heading: str
    most: int  # features that the CSV lists for each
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
        rows = []
        for place in dict.fromkeys(line["input"] for line in lines):
            own = [line for line in lines if line["input"] == place][:_COLUMNS]
            first, blank = own[0], [Cell("")] * (_COLUMNS - len(own))
            for name in ("feature", "before", "after"):
                values = [Cell(number(line[name], 0)) for line in own]
                if name == "feature":
                    about = f"fools {first['model']},\n{first['features_changed']} changed"
                    ends = Cell(f"Input {place}", about), Cell(first["basis"])
                else:
                    ends = Cell(""), Cell("")
                rows.append([ends[0], Cell(name), *values, *blank, ends[1]])
        header = ["Input", "", *(str(n + 1) for n in range(_COLUMNS)), "Basis"]
        notes = (
            [self.note]
            if lines or self.dataset not in results.ready
            else ["No such input was found."]
        )
        return finish(
            results, self.heading, header, rows, lines, labels=2, notes=notes, only=self.dataset
        )
