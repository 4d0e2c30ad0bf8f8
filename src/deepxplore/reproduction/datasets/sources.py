"""Getting pinned files: from a named folder, a mirror, the cache or a download, in that order."""

import errno
import gzip
import hashlib
import sys
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd
import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry
from urllib3.exceptions import ConnectTimeoutError, ProxyError, SSLError

from deepxplore import files
from deepxplore.errors import InputError

CONNECT_SECONDS, READ_SECONDS, ATTEMPTS = 4, 60, 3
RETRY_SECONDS = 1.0
_BUSY = (429, 500, 502, 503, 504)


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
    listed = pd.read_csv(Path(__file__).parent / table, dtype=str)
    kind = "sha256" if "sha256" in listed else "git"
    return [Pin(f"{folder}/{n}", f"{kind}:{value}", (url + n,)) for n, value in listed.to_numpy()]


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
                    _transfer(url, draft, progress)
                    if not pin.matches(draft):
                        self._wrong_bytes(url)
                        raise Unavailable
                return target
            except (requests.RequestException, Unavailable) as error:
                if _never_connected(error):
                    self._dead_hosts.add(urlsplit(url).netloc)
                print(f"{url}: not used ({type(error).__name__})", file=sys.stderr)
        return None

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


def _transfer(url: str, draft: Path, progress: bool) -> None:
    """`Retry` asks a busy or silent server again. It does not see a body that is cut short."""
    retry = Retry(
        ATTEMPTS - 1, connect=0, other=0, status_forcelist=_BUSY, backoff_factor=RETRY_SECONDS
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        for attempts_left in reversed(range(ATTEMPTS)):
            with session.get(url, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS)) as response:
                response.raise_for_status()
                try:
                    _save(response, draft, progress)
                    return
                except requests.RequestException:
                    if not attempts_left:
                        raise


def _save(response: requests.Response, path: Path, progress: bool) -> None:
    size = int(response.headers.get("Content-Length", 0))
    with path.open("wb") as file, tqdm.wrapattr(file, "write", size, disable=not progress) as shown:
        for chunk in response.iter_content(2**18):
            shown.write(chunk)


def _never_connected(error: Exception) -> bool:
    """requests wraps urllib3's error, whose `reason` is the failure of the last try."""
    reason = getattr(error.args[0], "reason", None) if error.args else None
    return isinstance(reason, ConnectTimeoutError | ProxyError | SSLError)
