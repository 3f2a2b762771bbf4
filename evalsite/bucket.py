"""Files in S3. The web server has few threads, so it does not wait for a bucket that is silent or away."""

import io
import threading
import time
from typing import IO, Any, ClassVar

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ConnectTimeoutError, ReadTimeoutError
from storages.backends.s3 import S3Storage

from web.outages import BucketOutage

SILENCE_SECONDS = 3
# A connection that the service has closed, or a 503 under load, is cured by trying again.
MOST_FAILURES = 3
REST_SECONDS = 1
# A zip is read in many small steps.
PART_BYTES = 2**16


class CircuitBreaker:
    """Once the bucket has failed, one request at a time finds out whether it is back. The others are refused.

    Its methods are handlers of botocore's events.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures = 0
        self._next_try = 0.0

    def before_call(self, params: dict[str, Any], context: dict[str, Any], **_: Any) -> None:
        # A large file may take long to be put together, and storing any file begins with a HEAD.
        if params["method"] not in ("PUT", "POST"):
            context["read_timeout"] = SILENCE_SECONDS
        with self._lock:
            if self._failures >= MOST_FAILURES:
                if time.monotonic() < self._next_try:
                    raise BucketOutage("The bucket failed a moment ago.")
                self._next_try = time.monotonic() + SILENCE_SECONDS + REST_SECONDS

    def after_try(self, exception: Exception | None, response_dict: dict[str, Any] | None, **_: Any) -> None:
        status = response_dict and response_dict["status_code"]
        with self._lock:
            if status and status < 500:
                self._failures = 0
                return
            is_silent = isinstance(exception, ConnectTimeoutError | ReadTimeoutError)
            self._failures += MOST_FAILURES if is_silent else 1
            if self._failures >= MOST_FAILURES:
                self._next_try = time.monotonic() + REST_SECONDS
                raise BucketOutage(str(exception or f"The bucket answers with the status {status}."))


class Bucket(S3Storage):
    # Only in the web server's process. Jobs and commands hold nobody up, and keep botocore's patience.
    breaker: ClassVar[CircuitBreaker | None] = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.client_config: Config = self.client_config.merge(Config(connect_timeout=SILENCE_SECONDS))

    @property
    def connection(self) -> Any:
        resource = super().connection
        if self.breaker:
            events = resource.meta.client.meta.events
            events.register("before-call.s3", self.breaker.before_call, unique_id="breaker-before")
            events.register("response-received.s3", self.breaker.after_try, unique_id="breaker-after")
        return resource

    def open_in_parts(self, name: str) -> IO[bytes]:
        """Fetches only what is read, where `open` fetches the whole file."""
        return io.BufferedReader(_Ranges(self.open(name).obj), PART_BYTES)


class _Ranges(io.RawIOBase):
    def __init__(self, stored: Any) -> None:
        self._stored, self._size, self._position = stored, stored.content_length, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError("A position before the start of the file.")
        self._position = position
        return position

    def readall(self) -> bytes:
        return self._fetch(self._size)

    def readinto(self, buffer: Any) -> int:
        part = self._fetch(len(buffer))
        buffer[: len(part)] = part
        return len(part)

    def _fetch(self, length: int) -> bytes:
        end = min(self._position + length, self._size)
        if end <= self._position:
            return b""
        body = self._stored.get(Range=f"bytes={self._position}-{end - 1}")["Body"]
        try:
            part = body.read()
        except BotoCoreError as error:
            raise BucketOutage(str(error)) from error
        self._position += len(part)
        return part
