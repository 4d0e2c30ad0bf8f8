"""Checking the config against its schema, with messages that say what to change."""

import difflib
import math
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from deepxplore.errors import InputError
from deepxplore.render.catalogue import PAPERS_DATASETS

_WORDS = {"true": True, "false": False, "null": None, "none": None}


def _typed(value: Any, schema: Any, root: dict[str, Any]) -> Any:
    """Values from `--config` arrive as text, and YAML reads 1e-3 as text too."""
    if not isinstance(schema, dict):
        return value
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    if isinstance(value, dict):
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        return {key: _typed(item, known.get(key, other), root) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, schema.get("items"), root) for item in value]
    kinds = schema.get("type", "string")
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, float) and value.is_integer() and "integer" in kinds:
        return int(value)
    if not isinstance(value, str) or "string" in kinds:
        return value
    if kinds == "array":
        return [_typed(item.strip(), schema.get("items"), root) for item in value.split(",")]
    try:
        return int(value) if value.lstrip("-").isdigit() else _typed(float(value), schema, root)
    except ValueError:
        return _WORDS.get(value.lower(), value)


def _unknown(place: str, name: str, known: list[str]) -> InputError:
    close = difflib.get_close_matches(str(name), known, 1)
    fix = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(known)}."
    return InputError(f"config: unknown {place} '{name}'. {fix}")


def checked(config: dict[str, Any], schema_file: Path) -> dict[str, Any]:
    schema = yaml.safe_load(schema_file.read_text())
    config = dict(_typed(config, schema, schema))
    errors = jsonschema.Draft202012Validator(schema).iter_errors(config)
    if error := jsonschema.exceptions.best_match(errors):
        place = ".".join(map(str, error.absolute_path))
        if error.validator == "additionalProperties":
            known = list(error.schema["properties"])
            name = next(key for key in error.instance if key not in known)
            raise _unknown(f"key in {place}:" if place else "key", name, known)
        raise InputError(f"config: {place}: {error.message}. See config.yaml for what it may be.")
    names = [*PAPERS_DATASETS, *config["own"]]
    if taken := set(config["own"]) & {*PAPERS_DATASETS, "default", "all"}:
        raise InputError(f"config: own.{taken.pop()}: this name is taken. Choose another.")
    for section in ("datasets", "search", "counts", "threads"):
        for name in config[section]:
            if name not in names and (section == "datasets" or name != "default"):
                raise _unknown(f"dataset in {section}:", name, names)
    if config["generated"] and Path(config["results"]) == Path("results"):
        raise InputError("config: generated data needs its own folder. Set `results` to another.")
    if set("{}") & set(config["results"]):
        raise InputError("config: results: Snakemake cannot use { or } in a path. Choose another.")
    return config
