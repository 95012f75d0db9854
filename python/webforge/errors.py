"""What goes wrong through no fault of the agent. None of it is ever reported as a reward."""

from __future__ import annotations


class ServerError(RuntimeError):
    """The server did not start, did not answer, refused, or could not score. `code` is the protocol's, if any."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class CapacityError(ServerError):
    """All of the server's places are taken. `reset` may be retried once another episode has ended."""
