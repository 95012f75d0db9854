"""A client of the server's OpenEnv protocol. It starts no thread, so a process that holds one can fork."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import socket
import time
import weakref
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

import websocket

from .errors import CapacityError, ServerError

CLOSE_SECONDS = 10


class Connection:
    """Holds one episode at a time. After a failure of the socket, the next request opens another."""

    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("url must look like http://127.0.0.1:8001")
        token = token or unquote(parts.password or "") or os.environ.get("WEBFORGE_ENV_TOKEN")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._host = parts.netloc.rpartition("@")[2]
        self._path = parts.path.rstrip("/")
        self._is_secure = parts.scheme == "https"
        self._timeout = timeout
        self._socket: websocket.WebSocket | None = None

    def task_ids(self) -> list[str]:
        try:
            with contextlib.closing(self._http()) as client:
                client.request("GET", f"{self._path}/metadata", headers=self._headers)
                response = client.getresponse()
                body = response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise ServerError(f"cannot reach the server at {self._host}: {error}") from error
        if response.status != 200:
            raise ServerError(f"the server at {self._host} answered {response.status}: {body[:500]}")
        try:
            return list(json.loads(body)["task_ids"])
        except (ValueError, KeyError, TypeError) as error:
            raise ServerError(f"{self._host} is not a webforge episode server") from error

    def request(self, kind: str, data: object) -> dict[str, Any]:
        """Sends a `reset` or a `step`, and gives the reply's data."""
        frame = json.dumps({"type": kind, "data": data}, default=plain_number)
        try:
            reply = json.loads(self._exchange(frame, self._timeout))
        except BaseException as error:
            # After Ctrl-C too: the reply may yet come, and would be taken for that of the next request.
            self._drop()
            if isinstance(error, (socket.timeout, websocket.WebSocketTimeoutException)):
                raise ServerError(f"the server did not answer a {kind} within {self._timeout:g} s") from error
            if isinstance(error, (OSError, websocket.WebSocketException)):
                raise ServerError(f"the connection to the server at {self._host} was lost: {error}") from error
            raise
        content: dict[str, Any] = reply["data"]
        if reply["type"] == "error":
            refusal = CapacityError if content["code"] == "CAPACITY_REACHED" else ServerError
            raise refusal(content["message"], content["code"])
        return content

    def close(self) -> None:
        """Waits for the server to hang up, by when the episode's place is free for another client."""
        if self._socket is not None:
            with contextlib.suppress(OSError, websocket.WebSocketException):
                self._exchange(json.dumps({"type": "close"}), min(self._timeout, CLOSE_SECONDS))
            self._drop()

    def _http(self) -> http.client.HTTPConnection:
        """Unlike urllib and the WebSocket library, this never turns to a proxy named in the environment."""
        kind = http.client.HTTPSConnection if self._is_secure else http.client.HTTPConnection
        return kind(self._host, timeout=self._timeout)

    def _open(self) -> websocket.WebSocket:
        client = self._http()
        client.connect()
        self._close_socket = weakref.finalize(self, client.close)
        # The library's check of UTF-8 is a Python loop over every byte, and `json` checks again anyway.
        self._socket = websocket.WebSocket(skip_utf8_validation=True)
        address = f"{'wss' if self._is_secure else 'ws'}://{self._host}{self._path}/ws"
        connect: Callable[..., None] = self._socket.connect
        connect(address, socket=client.sock, header=self._headers, suppress_origin=True)
        return self._socket

    def _exchange(self, frame: str, timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        link = self._socket or self._open()
        link.settimeout(timeout)
        link.send(frame)
        while (remaining := deadline - time.monotonic()) > 0:
            link.settimeout(remaining)
            opcode, payload = link.recv_data(control_frame=True)
            if opcode == websocket.ABNF.OPCODE_TEXT:
                return bytes(payload)
            if opcode == websocket.ABNF.OPCODE_CLOSE:
                raise ConnectionError(f"the server closed it. {payload[2:].decode(errors='replace')}".strip())
        raise socket.timeout

    def _drop(self) -> None:
        if self._socket is not None:
            self._close_socket()
            self._socket = None


def plain_number(value: object) -> object:
    """Policies give NumPy's and PyTorch's scalars, which `json` does not know."""
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"an action cannot hold a {type(value).__name__}")
