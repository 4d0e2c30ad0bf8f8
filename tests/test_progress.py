import logging

from deepxplore.reproduction.pipeline.progress import Planned, ProgressLines, usual_seconds
from deepxplore.reproduction.studies.campaigns import CAMPAIGNS
from deepxplore.reproduction.studies.registry import STUDIES
from deepxplore.reproduction.trials import CHEAP, DEAR


def test_the_time_left_follows_the_machines_pace(capsys):
    jobs = {1: Planned("a", 1), 2: Planned("b-0", 2), 3: Planned("c", 1)}
    now = [0]
    lines = ProgressLines(lambda: jobs, cores=2, clock=lambda: now[0])
    lines.usual = {"a": 120, "b": 300, "c": 240}

    def is_shown(level=logging.INFO, **details):
        return lines.filter(logging.makeLogRecord({"levelno": level, **details}))

    assert not is_shown(event="job_started", jobs=[1, 3])
    now[0] = 240
    assert not is_shown(event="job_finished", job_id=1)
    # At half the usual pace, 2 x 600 s and the last 240 s of `c` are left, for two cores.
    assert capsys.readouterr().err == "[1/3] a (about 12 min left)\n"
    assert is_shown(logging.ERROR, event="job_error")


def test_the_usual_times_name_real_jobs():
    kinds = {name.partition("/")[0] for name in usual_seconds()}
    assert kinds and kinds <= {
        *STUDIES,
        "data",
        "weights",
        "models",
        "shards",
        *CAMPAIGNS,
        CHEAP,
        DEAR,
    }
