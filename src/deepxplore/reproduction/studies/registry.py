"""Every study that a module of this package declares, and the trials that they all give."""

import importlib
import pkgutil

from deepxplore.reproduction import studies
from deepxplore.reproduction.studies.campaigns import CAMPAIGNS, Campaign
from deepxplore.reproduction.studies.study import Study, module_of

_MODULES = [
    importlib.import_module(module_of(x.name)) for x in pkgutil.iter_modules(studies.__path__)
]
_DECLARED: dict[str, Study] = {x.STUDY.name: x.STUDY for x in _MODULES if hasattr(x, "STUDY")}
STUDIES = {name: study for name, study in _DECLARED.items() if not study.only_for_readings}
FOR_READINGS = {name: study for name, study in _DECLARED.items() if study.items}
_MAKERS: dict[str, Study | Campaign] = {
    **{name: study for study in STUDIES.values() for name in study.trials},
    **{name: campaign for campaign in CAMPAIGNS.values() for name in campaign.trials},
}
TRIALS = sorted(_MAKERS)


def is_made_for(trials: str, dataset: str, is_own: bool) -> bool:
    maker = _MAKERS[trials]
    return maker.runs_on(dataset) if isinstance(maker, Study) else maker.for_own or not is_own


def made_for(trials: str) -> tuple[str, ...]:
    """The only datasets that have these trials, or none if all of the paper's do."""
    maker = _MAKERS[trials]
    return maker.datasets if isinstance(maker, Study) else ()
