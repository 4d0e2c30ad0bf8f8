"""A fitted estimator in the manner of scikit-learn's. It answers, and has no gradient."""

from typing import Any

import numpy as np
import pandas as pd

from deepxplore.networks.foreign import Foreign
from deepxplore.networks.model import Task
from deepxplore.networks.stated_labels import by_labels, names_of
from deepxplore.rows import Array


class Estimator(Foreign):
    def __init__(self, estimator: Any, name: str, task: Task | None) -> None:
        width = getattr(estimator, "n_features_in_", None)
        self.estimator, self.sizes = estimator, (int(width or 0),)
        self.column_names = tuple(map(str, getattr(estimator, "feature_names_in_", ())))
        self._classes = [np.asarray(each).tolist() for each in getattr(estimator, "classes_", ())]
        super().__init__(name, task)

    def probes(self, sample: Array) -> Array:
        feed = self.feed(sample)  # it may not take what could be no input
        is_single = self._predicted(feed).size == len(feed)
        kind: Task = "classes" if is_single else "multi-label"
        self.own_task = kind if self._classes else "regression"
        self.class_names = names_of(self._classes) if is_single else ()
        return feed

    def _predicted(self, feed: Array, method: str = "predict") -> Array:
        table = pd.DataFrame(feed, columns=self.column_names) if self.column_names else feed
        return np.asarray(getattr(self.estimator, method)(table))

    def run(self, feed: Array) -> Array:
        if self.own_task != "classes":
            return self._predicted(feed).astype(np.float64)
        ways = (x for x in ("predict_proba", "decision_function") if hasattr(self.estimator, x))
        scores = next((self._predicted(feed, way) for way in ways), None)
        return by_labels(self.name, self._predicted(feed), self._classes, scores)
