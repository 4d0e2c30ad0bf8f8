"""Where a fetching job may look for files."""

from dataclasses import dataclass
from pathlib import Path

from deepxplore.reproduction.datasets.sources import Sources


@dataclass(frozen=True)
class Reach:
    cache: str
    mirrors: list[str]
    offline: bool
    strict: bool
    generated: bool
    attempt: int  # goes up when looking again would help

    def sources(self, folder: Path | None = None) -> Sources:
        mirrors = [Path(mirror) for mirror in self.mirrors]
        return Sources(Path(self.cache), mirrors, folder, self.offline, self.strict, self.generated)
