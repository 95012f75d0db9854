"""Gymnasium's own spaces need an alphabet, a length or a shape, and a web page keeps to none."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

ELEMENT_LINE = re.compile(r"(?m)^\s*\[(\d+)\]<")
SCROLLING_SHARE = 0.1
# Most pages have so many elements.
FIRST_INDEXES = (1, 2, 3)


class UnboundedSpace(gymnasium.Space[Any]):
    """A space with no parameters. Vector environments batch its values as tuples."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class AnyText(UnboundedSpace):
    """Any string, the empty one too."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(map(chr, self.np_random.integers(ord(" "), ord("~"), size=16)))


class Screenshot(UnboundedSpace):
    """An RGB image, whose size depends on the task, or None where screenshots are turned off."""

    def contains(self, x: Any) -> bool:
        return x is None or (isinstance(x, np.ndarray) and x.dtype == np.uint8 and x.shape[2:] == (3,))

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return self.np_random.integers(256, size=(32, 32, 3), dtype=np.uint8)


class BrowserAction(UnboundedSpace):
    """An object that names an `action`, or its JSON. A sample clicks an element of the latest page, or scrolls."""

    def __init__(self) -> None:
        super().__init__()
        # A vector environment samples from copies, which never see a page.
        self.page_text: str | None = None

    def contains(self, x: Any) -> bool:
        action = parse_action(x)
        return isinstance(action, dict) and isinstance(action.get("action"), str)

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        if mask is not None or probability is not None:
            raise ValueError("actions cannot be sampled with a mask or with probabilities")
        indexes = FIRST_INDEXES if self.page_text is None else ELEMENT_LINE.findall(self.page_text)
        if not indexes or self.np_random.random() < SCROLLING_SHARE:
            return {"action": ("scroll_down", "scroll_up")[self.np_random.integers(2)]}
        return {"action": "click_element", "index": int(indexes[self.np_random.integers(len(indexes))])}


def parse_action(action: object) -> object:
    """Text that is not JSON is given back as it is."""
    if isinstance(action, str):
        try:
            return json.loads(action)
        except ValueError:
            return action
    return dict(action) if isinstance(action, Mapping) else action
