"""Episodes as a Gymnasium environment. See docs/gymnasium.md."""

from __future__ import annotations

import base64
import copy
import io
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import gymnasium
import numpy as np
from PIL import Image

from .connection import Connection
from .errors import ServerError
from .server import Server
from .spaces import AnyText, BrowserAction, Screenshot, parse_action

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

TEXT_KEYS = ("prompt", "url", "text", "result")
INFO_KEYS = ("task_id", "seed", "ok", "steps_left", "finish_reason", "correct")
LIMITS = ("max_steps", "timeout")
# As many episodes as the server loads ahead.
PRELOADED = 2


class ServerOptions(TypedDict, total=False):
    """The keyword arguments of `Server`."""

    output_dir: str | os.PathLike[str] | None
    workers: int | None
    task_ids: Sequence[str] | None
    filters: Sequence[str]
    sample: int | None
    limit: int | None
    config: str | os.PathLike[str] | None
    settings: Mapping[str, object] | None
    trust_task_code: bool
    binary: str | os.PathLike[str] | None
    start_timeout: float


class Env(gymnasium.Env["dict[str, Any]", "Mapping[str, Any] | str"]):
    """Plays one episode at a time, on a server of its own or on a running one.

    Args:
        task_file: Start a server for these tasks. `website_dir` and further keywords are those of `Server`.
        url: Or else, connect to this server.
        token: That server's token. By default, the URL's password or the variable WEBFORGE_ENV_TOKEN.
        timeout: Seconds to wait for each reply.
    """

    def __init__(
        self,
        task_file: str | os.PathLike[str] | None = None,
        website_dir: str | os.PathLike[str] | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout: float = 300,
        **server_options: Unpack[ServerOptions],
    ) -> None:
        self.server: Server | None = None
        if task_file is not None and url is None:
            self.server = Server(task_file, website_dir, **server_options)
            url = self.server.url
        elif url is None or task_file is not None or website_dir is not None or server_options:
            raise TypeError("give either a task file with its options, or the url of a running server")
        try:
            self._connection = Connection(url, token, timeout)
            self.task_ids = self._connection.task_ids()
        except BaseException:
            self._stop_server()
            raise
        self._actions = BrowserAction()
        self.action_space = self._actions
        self.observation_space = gymnasium.spaces.Dict(
            {**{key: AnyText() for key in TEXT_KEYS}, "screenshot": Screenshot()}
        )
        self._has_episode = False
        self._is_closed = False
        self._last_task_id: str | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Starts the episode of this seed, or of one drawn from `np_random`.

        `options` may name a `task_id`, and list the `upcoming` resets for the server to load meanwhile.
        """
        super().reset(seed=seed)
        request = dict(options or {})
        if unknown := set(request) - {"task_id", "upcoming"}:
            raise ValueError(f"the options are task_id and upcoming, not {', '.join(sorted(unknown))}")
        if seed is None:
            seed = draw_seed(self.np_random)
            # A wrong guess costs a page load, so it is made only for a caller who keeps asking in the same way.
            if request.get("task_id") == self._last_task_id:
                dice = copy.deepcopy(self.np_random)
                guesses = [{"task_id": self._last_task_id, "seed": draw_seed(dice)} for _ in range(PRELOADED)]
                request.setdefault("upcoming", guesses)
        self._last_task_id = request.get("task_id")
        return self._observe(self._request("reset", {**request, "seed": seed})["observation"])

    def step(self, action: Mapping[str, Any] | str) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        """An action that fails or makes no sense costs a step, and the observation's `result` says why."""
        if not self._has_episode:
            raise gymnasium.error.ResetNeeded("no episode is open; call reset")
        arguments = parse_action(action)
        # A model's garbled reply is its own mistake, so the server must count it as a step.
        reply = self._request("step", arguments if isinstance(arguments, dict) else {"action": str(action)})
        observation, info = self._observe(reply["observation"])
        if not reply["done"]:
            return observation, 0.0, False, False, info
        if reply["reward"] is None:
            raise ServerError(f"task {info['task_id']} ended without a reward: {observation['result']}")
        truncated = info["finish_reason"] in LIMITS
        return observation, float(reply["reward"]), not truncated, truncated, info

    def close(self) -> None:
        self._is_closed, self._has_episode = True, False
        try:
            self._connection.close()
        finally:
            self._stop_server()

    def __exit__(self, *_: object) -> Literal[False]:
        """As Gymnasium's, whose type would tell a checker that a `with` may swallow an exception."""
        self.close()
        return False

    def _stop_server(self) -> None:
        if self.server is not None:
            self.server.close()

    def _request(self, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        if self._is_closed:
            raise gymnasium.error.ClosedEnvironmentError("the environment is closed")
        self._has_episode = False
        try:
            reply = self._connection.request(kind, data)
        except ServerError as error:
            # The server keeps the details of its own failures from clients, but this one owns it.
            if error.code in (None, "EXECUTION_ERROR") and self.server is not None and (log := self.server.log()):
                raise ServerError(f"{error}\nThe server's log ends:\n{log}", error.code) from error
            raise
        self._has_episode = not reply["done"]
        return reply

    def _observe(self, seen: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        self._actions.page_text = seen["text"]
        observation = {key: seen[key] for key in TEXT_KEYS}
        observation["screenshot"] = None
        info = {key: seen[key] for key in INFO_KEYS if seen[key] is not None}
        if seen["screenshot"] is not None:
            info["jpeg"] = base64.b64decode(seen["screenshot"])
            observation["screenshot"] = decode(info["jpeg"])
        return observation, info


def draw_seed(dice: np.random.Generator) -> int:
    return int(dice.integers(2**31))


def decode(jpeg: bytes) -> NDArray[np.uint8]:
    with Image.open(io.BytesIO(jpeg)) as image:
        return np.array(image.convert("RGB"))


gymnasium.register("Webforge-v0", entry_point="webforge.gym:Env")
