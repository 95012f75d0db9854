"""Checks the requests and replies in input.json against the types of the official SDKs."""

import functools
import importlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args


@functools.cache
def load(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


@functools.cache
def adapter(path: str) -> Any:
    return load("pydantic.TypeAdapter")(load(path))


def settle(value: object) -> object:
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {key: settle(inner) for key, inner in value.items()}
    return [settle(item) for item in value] if isinstance(value, (list, Iterator)) else value


def check_request(path: str, body: Any) -> None:
    # The types drop a field that they do not know.
    assert settle(adapter(path).validate_python(body)) == body, "a field is not in the SDK's types"


def check_anthropic(beta: str | None, request: Any, reply: Any) -> None:
    if beta:
        assert beta in get_args(get_args(load("anthropic.types.AnthropicBetaParam"))[1]), beta
    check_request(f"anthropic.types{'.beta' if beta else ''}.message_create_params.MessageCreateParamsBase", request)
    adapter("anthropic.types.Message").validate_python(reply)
    for block in reply["content"]:
        if "toolset_name" in block:
            adapter("anthropic.types.ComputerToolUseBlock").validate_python(block)


def check_openai(request: Any, reply: Any) -> None:
    for item in request["input"]:
        # The API takes it, and other clients send it, but the SDK's type of a screenshot lacks it.
        assert item.get("output", {}).pop("detail", "original") == "original"
    check_request("openai.types.responses.response_create_params.ResponseCreateParamsBase", request)
    adapter("openai.types.responses.Response").validate_python(reply)


def main() -> None:
    count = 0
    for exchange in json.loads(Path("input.json").read_text(encoding="utf-8")):
        for request, reply in zip(exchange["requests"], exchange["replies"], strict=True):
            if exchange["api"] == "anthropic":
                check_anthropic(exchange["beta"], request, reply)
            else:
                check_openai(request, reply)
            count += 1
    print(f"{count} requests and {count} replies fit")


if __name__ == "__main__":
    main()
