"""Transfers from hosts that may be busy, slow or out of reach."""

import contextlib
import sys
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import TextIO
from urllib.parse import urlsplit

import requests
from tqdm import tqdm
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

CONNECT_SECONDS, READ_SECONDS = 5.0, 60.0
FIRST_WAIT, LONGEST_WAIT = 1.0, 300.0  # seconds; each wait is twice the one before
# Tries in a row that bring nothing. GitHub bars a client for up to half an hour.
TRIES_IF_UNHEARD, TRIES_IF_FAULTY, TRIES_IF_BARRED = 3, 7, 16
_NOT_YET = (HTTPStatus.ACCEPTED, HTTPStatus.TOO_MANY_REQUESTS)


class Failed(Exception):
    """A transfer failed, for the cause in the message. It is worth so many `tries` in a row."""

    def __init__(self, cause: str, tries: int = 1, wait: float = 0) -> None:
        super().__init__(cause)
        self.tries, self.wait = tries, wait


def _ask(url: str, start: int = 0) -> requests.Response:
    """Always with GET, since signed addresses refuse HEAD."""
    headers = {"Accept-Encoding": "identity", "Range": f"bytes={start}-"} if start else {}
    return requests.get(url, headers=headers, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS))


def _refusal(response: requests.Response) -> Failed:
    status, wait = response.status_code, 0.0
    with contextlib.suppress(InvalidHeader):
        wait = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    is_fault = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT
    tries = TRIES_IF_BARRED if status in _NOT_YET else TRIES_IF_FAULTY if is_fault else 1
    return Failed(f"the host answered {status} {response.reason}".strip(), tries, wait)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


@dataclass
class Downloader:
    console: TextIO = field(default_factory=lambda: sys.stderr)
    stand_in: str | None = None  # a server that answers for every host, under the host's name
    _answered: set[str] = field(default_factory=set)
    _out_of_reach: dict[str, str] = field(default_factory=dict)  # hosts, and why

    def _address(self, url: str) -> str:
        return f"{self.stand_in}/{url.partition('://')[2]}" if self.stand_in else url

    def offers(self, url: str) -> bool:
        """Does the host have the file, now or after a wait?"""
        host = urlsplit(url).netloc
        for _ in range(TRIES_IF_UNHEARD * (host not in self._out_of_reach)):
            with contextlib.suppress(requests.RequestException), _ask(self._address(url)) as answer:
                self._answered.add(host)
                return answer.ok or answer.status_code in _NOT_YET
        if host not in self._answered:
            self._out_of_reach[host] = "no connection could be made"
        return False

    def fetch(self, url: str, part: Path, name: str) -> None:
        """Complete the file `part`, which holds what earlier tries brought, or raise `Failed`."""
        host, failures, most = urlsplit(url).netloc, 0, _size(part)
        if host in self._out_of_reach:
            raise Failed(self._out_of_reach[host])
        while True:
            try:
                return self._transfer(url, part, name)
            except Failed as failure:
                failures, most = 1 if _size(part) > most else failures + 1, max(most, _size(part))
                if failures >= failure.tries:
                    if host not in self._answered:
                        self._out_of_reach[host] = str(failure)
                    raise
                wait = max(failure.wait, min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_WAIT))
                if host in self._answered:
                    self.say(f"{name}: {failure}. Trying again in {wait:.0f} s.")
                time.sleep(wait)

    def say(self, line: str) -> None:
        print(line, file=self.console, flush=True)

    def _transfer(self, url: str, part: Path, name: str) -> None:
        host = urlsplit(url).netloc
        try:
            response = _ask(self._address(url), _size(part))
        except requests.exceptions.SSLError as error:
            raise Failed("no secure connection could be made", self._tries(host)) from error
        except requests.Timeout as error:
            raise Failed("the connection timed out", self._tries(host)) from error
        except requests.RequestException as error:
            raise Failed("no connection could be made", self._tries(host)) from error
        self._answered.add(host)
        with response:
            if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and _size(part):
                return  # there is no more of it
            if response.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
                raise _refusal(response)
            try:
                self._save(response, part, name)
            except requests.RequestException as error:
                raise Failed("the transfer was cut", TRIES_IF_FAULTY) from error

    def _tries(self, host: str) -> int:
        return TRIES_IF_FAULTY if host in self._answered else TRIES_IF_UNHEARD

    def _save(self, response: requests.Response, part: Path, name: str) -> None:
        # A host that cannot resume sends the whole file again.
        kept = _size(part) if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        left = int(response.headers.get("Content-Length", 0))
        if not self.console.isatty():
            self.say(f"Downloading {name}")
        bar = tqdm(
            desc=name, total=kept + left or None, initial=kept, unit="B", unit_scale=True,
            file=self.console, disable=None,
        )  # fmt: skip
        with bar, part.open("ab" if kept else "wb") as file:
            for chunk in response.iter_content(2**16):
                bar.update(file.write(chunk))
