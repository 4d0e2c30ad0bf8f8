"""Web pages, and the cards that show a difference on them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from deepxplore.io import png

_SHARED = ("templates/page.html", "templates/card.html", "templates/style.css")


def render_page(template: Path, **values: Any) -> str:
    folder = Path(__file__).parent
    sources = {name: (folder / name).read_text("utf-8") for name in _SHARED}
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(sources),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(template.read_text("utf-8")).render(values)


def card(example: Mapping[str, Any]) -> dict[str, Any]:
    """An example from `examples.describe`, with its lists unpacked and its difference drawn."""
    models, before, after = (json.loads(example[key]) for key in ("models", "before", "after"))
    shown = {**example, "answers": list(zip(models, before, after, strict=True)), "pictures": []}
    shown["changes"] = json.loads(example["changes"])
    if isinstance(example["seed_png"], str) and example["seed_png"]:
        seed, result = (png.decode(example[key]).astype(int) for key in ("seed_png", "input_png"))
        change = np.atleast_3d(np.abs(result - seed)).max(axis=2)
        shown["pictures"] = [
            ("seed", example["seed_png"]),
            ("result", example["input_png"]),
            (f"change ≤ {change.max()}", png.encode(change, (0, max(change.max(), 1)))),
        ]
    return shown


def gallery_page(name: str, summary: str, examples: Sequence[Mapping[str, Any]], total: int) -> str:
    cards = [card(example) for example in examples]
    template = Path(__file__).parent / "templates/gallery.html"
    return render_page(template, name=name, summary=summary, cards=cards, total=total)
