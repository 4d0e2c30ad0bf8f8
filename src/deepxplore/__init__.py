"""Differential testing of neural networks. The names below are the public API.

They are imported on first use, because importing TensorFlow takes seconds.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepxplore.api import generate, load_network, read_rules, verify_suite
    from deepxplore.coverage.network import Network
    from deepxplore.coverage.profile import Coverage, Definition, activations
    from deepxplore.errors import InputError
    from deepxplore.search.constraints.base import Constraint, Walk
    from deepxplore.search.constraints.features import AddFeatures, Features
    from deepxplore.search.constraints.pictures import Dirt, Light, Occlusion, Unconstrained
    from deepxplore.search.engine import Interrupted
    from deepxplore.search.oracles import Classes, Oracle, Steering, Tolerance
    from deepxplore.suite import Suite

__version__ = "0.1.0"
__all__ = [
    "AddFeatures", "Classes", "Constraint", "Coverage", "Definition", "Dirt", "Features",
    "InputError", "Interrupted", "Light", "Network", "Occlusion", "Oracle", "Steering", "Suite",
    "Tolerance", "Unconstrained", "Walk", "activations", "generate", "load_network", "read_rules",
    "verify_suite",
]  # fmt: skip

_MODULES = {
    "api": ("generate", "load_network", "read_rules", "verify_suite"),
    "coverage.network": ("Network",),
    "coverage.profile": ("Coverage", "Definition", "activations"),
    "errors": ("InputError",),
    "search.constraints.base": ("Constraint", "Walk"),
    "search.constraints.features": ("AddFeatures", "Features"),
    "search.constraints.pictures": ("Dirt", "Light", "Occlusion", "Unconstrained"),
    "search.engine": ("Interrupted",),
    "search.oracles": ("Classes", "Oracle", "Steering", "Tolerance"),
    "suite": ("Suite",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"deepxplore.{module}"), name)
    raise AttributeError(f"module 'deepxplore' has no attribute '{name}'")
