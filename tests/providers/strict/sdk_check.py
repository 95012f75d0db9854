"""Checks the requests in requests.json against an official SDK's types, and sends those of the full history through it.

Arguments: the API, its URL, the key, and `whole` or `stream`. Prints each reply as the SDK read it.
"""

import functools
import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

REQUEST_TYPES = {
    "azure": ("openai.types.chat.completion_create_params", "CompletionCreateParamsBase"),
    "responses": ("openai.types.responses.response_create_params", "ResponseCreateParamsBase"),
    "anthropic": ("anthropic.types.message_create_params", "MessageCreateParamsBase"),
    "anthropic-beta": ("anthropic.types.beta.message_create_params", "MessageCreateParamsBase"),
}


def resource(api: str, url: str, key: str) -> Any:
    options = {"api_key": key, "max_retries": 0, "timeout": 60, "_strict_response_validation": True}
    if api == "anthropic":
        return importlib.import_module("anthropic").Anthropic(base_url=url, **options).messages
    openai = importlib.import_module("openai")
    if api == "azure":
        return openai.AzureOpenAI(azure_endpoint=url, api_version="2024-10-21", **options).chat.completions
    return openai.OpenAI(base_url=url, **options).responses


def settle(value: object) -> object:
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {key: settle(inner) for key, inner in value.items()}
    return [settle(item) for item in value] if isinstance(value, (list, Iterator)) else value


@functools.cache
def request_type(api: str) -> Any:
    module, name = REQUEST_TYPES[api]
    return importlib.import_module("pydantic").TypeAdapter(getattr(importlib.import_module(module), name))


def main(api: str, url: str, key: str, mode: str) -> None:
    requests = json.loads(Path("requests.json").read_text(encoding="utf-8"))
    for body in requests["full"] + requests["compact"]:
        body.pop("stream", None)
        checker = request_type("anthropic-beta" if "block_binding" in body.get("thinking", {}) else api)
        # The types drop a field that they do not know.
        assert settle(checker.validate_python(body)) == body, "a field is not in the SDK's types"
    endpoint = resource(api, url, key)
    for body in requests["full"]:
        if mode == "whole":
            print(endpoint.create(**body))
        elif api == "azure":
            chunks = endpoint.create(**body, stream=True)
            deltas = [choice.delta for chunk in chunks for choice in chunk.choices]
            print("".join(call.function.arguments for delta in deltas for call in delta.tool_calls or []))
        else:
            with endpoint.stream(**body) as events:
                print(events.get_final_message() if api == "anthropic" else events.get_final_response())


if __name__ == "__main__":
    main(*sys.argv[1:])
