"""Getting pinned files: from a named folder, a mirror, the cache or a download, in that order."""

import csv
import errno
import gzip
import hashlib
import sys
import time
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pooch
import requests
from tqdm import tqdm

from deepxplore import files
from deepxplore.errors import InputError

CONNECT_SECONDS, READ_SECONDS, ATTEMPTS = 4, 60, 3
RETRY_SECONDS = 1.0


def github(repository: str, commit: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/"


AUTHORS = github("peikexin9/deepxplore", "7ab6a0246c9244195f11ce37ed60b35a1132208e")


@dataclass(frozen=True)
class Pin:
    """A file, by its place in a mirror and its checksum.

    The checksum starts with `sha256:`, `md5:`, `git:` (a blob id) or `gunzip:` (SHA-256 of the
    uncompressed content).
    """

    path: str
    checksum: str
    urls: tuple[str, ...] = ()
    hub: tuple[str, str] | None = None  # a Hugging Face repository and revision

    def matches(self, file: Path) -> bool:
        kind, expected = self.checksum.split(":")
        if kind == "git":
            content = file.read_bytes()
            return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == expected
        try:
            with gzip.open(file) if kind == "gunzip" else file.open("rb") as stream:
                algorithm = "sha256" if kind == "gunzip" else kind
                return hashlib.file_digest(stream, algorithm).hexdigest() == expected
        except (gzip.BadGzipFile, EOFError, zlib.error):
            return False


def listed_pins(table: str, folder: str, url: str) -> list[Pin]:
    """The pins in one of the package's lists of files."""
    with (Path(__file__).parent / table).open() as file:
        (_, column), *listed = csv.reader(file)
    kind = "sha256" if column == "sha256" else "git"
    return [Pin(f"{folder}/{name}", f"{kind}:{value}", (url + name,)) for name, value in listed]


class Unavailable(Exception):
    """A source cannot be had. The message says what to get and where to put it."""


def reachable(url: str) -> bool:
    try:
        return requests.head(url, timeout=CONNECT_SECONDS, allow_redirects=True).ok
    except requests.RequestException:
        return False


@dataclass
class Sources:
    """Finds files for one dataset, and remembers what it used and what it missed."""

    cache: Path
    mirrors: Sequence[Path] = ()
    folder: Path | None = None  # named by the user
    offline: bool = False
    strict: bool = False  # wrong bytes from a download are an error, not a warning
    generated: bool = False  # the demo's files have no checksums to match
    used: dict[str, str] = field(default_factory=dict)
    missed: list[dict[str, Any]] = field(default_factory=list)
    _dead_hosts: set[str] = field(default_factory=set)
    _wrong_urls: set[str] = field(default_factory=set)

    def get(self, pin: Pin, progress: bool = True) -> Path:
        found = self._local(pin)
        if found is None and not self.offline:
            found = self._from_hub(pin) if pin.hub else self._download(pin, progress)
        if found is None:
            # An address that answered, but with the wrong file, is not worth asking again.
            urls = [url for url in pin.urls if url not in self._wrong_urls]
            self.missed.append({"path": pin.path, "urls": urls})
            source = f"Download {pin.urls[0]}" if pin.urls else "Get it"
            raise Unavailable(f"{pin.path} could not be had. {source} to {self.cache / pin.path}")
        self.used[pin.path] = files.sha256(found) if self.generated else pin.checksum
        return found

    def get_all(self, pins: Sequence[Pin]) -> list[Path]:
        # One absent file first, so that a missing network is noticed before thousands of tries.
        absent = [pin for pin in pins if not any(path.is_file() for path in self._places(pin))]
        if absent:
            try:
                self.get(absent[0], progress=len(pins) < 10)
            except Unavailable as error:
                if len(absent) > 10:
                    raise Unavailable(f"{error}, and {len(absent) - 1} more beside it") from None
                others = "".join(f", and likewise {pin.path}" for pin in absent[1:])
                raise Unavailable(f"{error}{others}") from None
        pool = ThreadPoolExecutor(8)
        try:
            found = pool.map(lambda pin: self.get(pin, progress=len(pins) < 10), pins)
            return list(tqdm(found, total=len(pins), unit="file", disable=len(pins) < 10))
        finally:
            pool.shutdown(cancel_futures=True)

    def _places(self, pin: Pin) -> list[Path]:
        named = [self.folder / Path(pin.path).name] if self.folder else []
        return [*named, *(root / pin.path for root in (*self.mirrors, self.cache))]

    def _checked(self, pin: Pin, path: Path) -> Path:
        if not self.generated and not pin.matches(path):
            raise InputError(
                f"{path}: its checksum is not {pin.checksum}, so it is damaged or another file. "
                "Delete or replace it, and run again."
            )
        return path

    def _local(self, pin: Pin) -> Path | None:
        for path in self._places(pin):
            if path.is_file():
                return self._checked(pin, path)
        if pin.hub:
            from huggingface_hub import try_to_load_from_cache

            cached = try_to_load_from_cache(pin.hub[0], Path(pin.path).name, revision=pin.hub[1])
            if isinstance(cached, str):
                return self._checked(pin, Path(cached))
        return None

    def _wrong_bytes(self, url: str) -> None:
        message = f"{url}: the download does not have the pinned checksum, and is not used."
        if self.strict:
            raise InputError(f"{message} Put a true copy in a mirror folder.")
        self._wrong_urls.add(url)
        print(f"WARNING: {message}", file=sys.stderr)

    def _download(self, pin: Pin, progress: bool) -> Path | None:
        target = self.cache / pin.path
        for url in pin.urls:
            if urlsplit(url).netloc in self._dead_hosts:
                continue
            try:
                with files.atomic(target) as draft:
                    self._transfer(url, draft, progress)
                    if not pin.matches(draft):
                        self._wrong_bytes(url)
                        raise Unavailable
                return target
            except (requests.RequestException, Unavailable) as error:
                print(f"{url}: not used ({type(error).__name__})", file=sys.stderr)
        return None

    def _transfer(self, url: str, draft: Path, progress: bool) -> None:
        """pooch retries only through its own checksums and even after a 404, so we retry here."""
        downloader = pooch.HTTPDownloader(
            progressbar=progress, chunk_size=2**18, timeout=(CONNECT_SECONDS, READ_SECONDS)
        )
        for attempt in range(1, ATTEMPTS + 1):
            try:
                downloader(url, str(draft), None)
                return
            except requests.RequestException as error:
                status = 0 if error.response is None else error.response.status_code
                if _never_connected(error):
                    self._dead_hosts.add(urlsplit(url).netloc)
                    raise
                if attempt == ATTEMPTS or (400 <= status < 500 and status != 429):
                    raise
                time.sleep(attempt * RETRY_SECONDS)

    def _from_hub(self, pin: Pin) -> Path | None:
        import huggingface_hub

        assert pin.hub
        # Without a network the client retries for a long time before it gives up.
        if huggingface_hub.is_offline_mode() or not reachable(pin.urls[0]):
            return None
        try:
            name = Path(pin.path).name
            path = Path(huggingface_hub.hf_hub_download(pin.hub[0], name, revision=pin.hub[1]))
        except Exception as error:  # the client's errors share no base class
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise
            print(f"{pin.urls[0]}: not used ({error})", file=sys.stderr)
            return None
        if pin.matches(path):
            return path
        path.resolve().unlink()
        self._wrong_bytes(pin.urls[0])
        return None


def _never_connected(error: requests.RequestException) -> bool:
    """requests wraps a failure to connect in urllib3's MaxRetryError, which has a `reason`."""
    return isinstance(error, requests.ConnectionError) and hasattr(error.args[0], "reason")
