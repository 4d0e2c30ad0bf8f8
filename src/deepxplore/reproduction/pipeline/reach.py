"""Where a fetching job may look for files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from deepxplore.reproduction.datasets.download import Downloader
from deepxplore.reproduction.datasets.sources import Sources


@dataclass(frozen=True)
class Reach:
    cache: str
    mirrors: list[str]
    offline: bool
    strict: bool
    generated: bool
    stand_in: str | None = None  # the rehearsal's server, whose files are made up
    attempt: int = 0  # goes up when looking again would help

    def sources(self, console: TextIO, folder: Path | None = None) -> Sources:
        return Sources(
            Path(self.cache),
            [Path(mirror) for mirror in self.mirrors],
            folder,
            self.offline,
            self.strict,
            generated=self.generated or bool(self.stand_in),
            downloader=Downloader(console, self.stand_in),
        )
