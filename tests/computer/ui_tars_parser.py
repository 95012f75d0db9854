"""Prints the actions that the ui-tars package reads in the replies of input.json, worded as verbs.rs words ours."""

import importlib
import json
from pathlib import Path
from typing import Any

CLICKS = {"click": "left 1", "left_double": "left 2", "right_single": "right 1"}
DIRECTIONS = {"down": "0 373", "left": "-560 0"}


def main() -> None:
    given = json.loads(Path("input.json").read_text(encoding="utf-8"))
    width, height = given["size"]
    parse = importlib.import_module("ui_tars.action_parser").parse_action_to_structure_output
    family = "qwen25vl" if given["coordinates"] == "pixels" else "qwen2vl"

    def point(box: str) -> str:
        left, top, right, bottom = json.loads(box)
        return f"{round((left + right) / 2 * width, 1):g} {round((top + bottom) / 2 * height, 1):g}"

    lines, pointer = [], ""
    for reply in given["replies"]:
        for action in parse(reply, 1000, height, width, model_type=family):
            verb, inputs = action["action_type"], action["action_inputs"]
            pointer = point(inputs["start_box"]) if "start_box" in inputs else pointer
            lines.append(word(verb, inputs, pointer, point(inputs["end_box"]) if "end_box" in inputs else ""))
    print(json.dumps(lines))


def word(verb: str, inputs: Any, start: str, end: str) -> str:
    match verb:
        case "drag":
            return f"mouse_drag {start} {end}"
        case "hover":
            return f"mouse_move {start}"
        case "scroll":
            return f"mouse_wheel {start} {DIRECTIONS[inputs['direction']]}"
        case "hotkey":
            return f"press_keys {inputs['key']} 1"
        case "type":
            return f"type_text {inputs['content']}"
    return f"mouse_click {start} {CLICKS[verb]}"


if __name__ == "__main__":
    main()
