"""audit.csv, claims.csv and readings.csv."""

import pandas as pd

from deepxplore.reproduction.audit.conclusions import conclusions
from deepxplore.reproduction.audit.findings import audit_table
from deepxplore.reproduction.audit.readings import readings_table
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.render.formats import to_csv
from deepxplore.reproduction.render.sentences import on_readings, rests_on, sentence


def _claims_table(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {"id": each.id, "claim": each.claim, "page": each.page, "verdict": each.verdict}
        | {"note": sentence(results, each), "rests_on": rests_on(each)}
        | {"readings": on_readings(results, each)}
        for each in conclusions(results)
    )


_TABLES = {"audit.csv": audit_table, "claims.csv": _claims_table, "readings.csv": readings_table}


def verdict_names(results: Results) -> list[str]:
    return ["audit.csv"] if results.earlier else list(_TABLES)


def verdict_files(results: Results) -> dict[str, str]:
    return {name: to_csv(_TABLES[name](results)) for name in verdict_names(results)}
