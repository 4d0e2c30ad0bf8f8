"""PDF malware features from Mimicus (Srndic and Laskov), as raw values."""

from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.basis import PAPER
from deepxplore.datasets.dataset import Dataset, Facts, Split
from deepxplore.datasets.sources import Pin, Sources, github
from deepxplore.inputs.rules import read_rules
from deepxplore.inputs.tables import Table

FACTS = Facts(("features",), malicious_class=1)
RULES = Path(__file__).parent / "pins/pdf_features.csv"

_URL = github("srndic/mimicus", "12a4e82533d30311423c99dfd693b3f7952019f2") + "data/"
_TABLES = {
    "contagio-ben": "e4a3fd61befd8ff826bd5dd3be90f75096c5587a42461e15e47a45a51434cc85",
    "contagio-mal": "eeb74383650488bc8359dd400ef40855f8492864c0462fe5017d9fa1b2036ffc",
    "contagio-nopdfrate": "79e59f6eee75c2c51b2f442bb1aa16e5a0339645dcdf468dc17fd736bdafca5d",
    "google-ben": "12927c44fdd15aacfe2fe3889e19ba792e9a62b9f8859bc5f59bd03b25371cdb",
    "virustotal-mal": "29d3c1c9330aa0d913337f1e581b124b1519b8208d92e94004e12ceae3920a58",
}
PINS = [Pin(f"pdf/{n}.csv", f"sha256:{value}", (f"{_URL}{n}.csv",)) for n, value in _TABLES.items()]


def load(sources: Sources) -> Dataset:
    tables = [pd.read_csv(path, low_memory=False) for path in sources.get_all(PINS)]
    names = list(tables[0].columns[2:])
    splits = {
        name: Split(table[names].to_numpy(np.float64), table["class"].to_numpy(np.int64))
        for name, table in (("train", pd.concat(tables[:3])), ("test", pd.concat(tables[3:])))
    }
    return Dataset(
        "Contagio, Google and VirusTotal features from Mimicus",
        PAPER,
        FACTS,
        splits,
        class_names=["benign", "malicious"],
        feature_names=names,
        rules=read_rules(RULES, Table(splits["train"].inputs, names)),
    )
