"""A dataset's models on disk: a .keras file each, and one record that describes them."""

import dataclasses
import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deepxplore import files
from deepxplore.io.model_files import load_model
from deepxplore.networks.backend import keras
from deepxplore.networks.keras_network import Network
from deepxplore.networks.model import Channels, Task

# Version 1 gave the whole path of a builder's module, of which only the last part is read.
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Card:
    """`builder(**arguments)` makes the model's layers again; it is written `module:function`."""

    slot: str
    architecture: str
    basis: str
    weights: str
    builder: str
    arguments: dict[str, Any] = field(default_factory=dict)
    papers_architecture: bool = True
    pretrained: bool = False
    preprocess: str = "none"
    regression: bool = False
    task: Task | None = None
    channels: Channels | None = None

    def build_function(self) -> Callable[..., keras.Model]:
        module, function = self.builder.rpartition(".")[2].split(":")
        return getattr(importlib.import_module(f"{__package__}.{module}"), function)  # type: ignore[no-any-return]

    def network(self, model: keras.Model) -> Network:
        network = Network(
            model,
            name=self.slot,
            preprocess=self.preprocess,
            regression=self.regression,
            task=self.task,
            channels=self.channels,
        )
        # A card that names no task is of a classifier, unless the model has one linear output.
        is_settled = self.task or self.regression or network.output_size == 1
        return network if is_settled else network.for_task("classes")


def name_of(builder: Callable[..., keras.Model]) -> str:
    return f"{builder.__module__}:{builder.__name__}".rpartition(".")[2]


def save(folder: Path, models: Iterable[tuple[Card, keras.Model]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cards = []
    for card, model in models:
        model.save(folder / f"{card.slot}.keras")
        cards.append(dataclasses.asdict(card))
    files.write_record(folder / "models.json", {"models": cards}, FORMAT_VERSION)


def load_cards(folder: Path) -> list[Card]:
    record = files.read_record(folder / "models.json", FORMAT_VERSION)
    return [Card(**card) for card in record["models"]]


def load(folder: Path, card: Card) -> Network:
    return card.network(load_model(folder / f"{card.slot}.keras"))
