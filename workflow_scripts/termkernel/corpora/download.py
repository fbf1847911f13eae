"""Fetching one address, with time-outs, a few retries and a progress bar."""

import io
import logging
import re
import sys
from typing import Any

import pooch
import requests
import tenacity
from tqdm import tqdm

from termkernel.errors import TermKernelError

log = logging.getLogger(__name__)

CONNECT_SECONDS = 4.0
SILENCE_SECONDS = 20.0
RETRY_PAUSES = (1.0, 3.0)
RETRYING = "The download failed (%s); trying again."
USUAL_BYTES = 8_000_000
MOST_BYTES = 256_000_000
BUSY_STATUSES = {408, 429, 500, 502, 503, 504}


class _PassingFault(TermKernelError):
    """Another try may succeed."""


class _BoundedBuffer(io.BytesIO):
    def write(self, chunk: Any) -> int:
        if self.tell() + len(chunk) > MOST_BYTES:
            raise TermKernelError(
                f"it holds more than {MOST_BYTES // 10**6} MB, too much for the corpus"
            )
        return super().write(chunk)


def download(url: str) -> bytes:
    """Return what `url` serves. It is held in memory, so an interruption leaves nothing."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_PassingFault),
        stop=tenacity.stop_after_attempt(len(RETRY_PAUSES) + 1),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, RETRY_PAUSES)),
        before_sleep=lambda state: log.info(RETRYING, state.outcome and state.outcome.exception()),
        reraise=True,
    )
    return retrying(_download_once, url)


def without_password(url: str) -> str:
    return re.sub(r"//[^/]*@", "//", url, count=1)


def _download_once(url: str) -> bytes:
    received = _BoundedBuffer()
    try:
        _stream(url, received)
    except requests.RequestException as error:
        reason, may_pass = _diagnose(error, received.tell())
        raise (_PassingFault if may_pass else TermKernelError)(reason) from error
    return received.getvalue()


def _stream(url: str, received: io.BytesIO) -> None:
    # pooch needs a bar with some total; it sets the true one when the server has answered.
    with tqdm(
        desc="Downloading",
        total=USUAL_BYTES,
        unit="B",
        unit_scale=True,
        leave=False,
        file=sys.stderr,
        disable=None,
    ) as bar:
        downloader = pooch.HTTPDownloader(
            progressbar=bar, chunk_size=1 << 16, timeout=(CONNECT_SECONDS, SILENCE_SECONDS)
        )
        downloader(url, received, None)


def _diagnose(error: requests.RequestException, bytes_received: int) -> tuple[str, bool]:
    """Return a short reason, and whether another try may succeed.

    A host that sent nothing is not asked again: behind a firewall that would only add waiting.
    """
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}", error.response.status_code in BUSY_STATUSES
    if bytes_received or isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut", True
    if isinstance(error, requests.Timeout):
        return "no answer in time", False
    if isinstance(error, requests.exceptions.SSLError):
        return "no trusted TLS connection", False
    if isinstance(error, requests.ConnectionError):
        return "no connection", False
    return str(error), False
