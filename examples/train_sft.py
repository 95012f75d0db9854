"""Fine-tunes a model on a folder that `webforge report --export sft` wrote. See docs/exports.md.

pip install trl==1.20.0 pillow torchvision
python examples/train_sft.py training-data MODEL
"""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset, Image, List
from transformers import AutoProcessor
from trl import SFTConfig, SFTTrainer


def load(folder: Path, image_token: str | None, last_reply_only: bool) -> Dataset:
    text = (folder / "trl.jsonl").read_text(encoding="utf-8")
    if image_token:
        # A page may spell it, and the processor would then look for one image more than there are.
        text = text.replace(image_token, f"{image_token[:-1]} {image_token[-1]}")
    rows = [json.loads(line) for line in text.split("\n") if line]
    for row in rows:
        if "images" in row:
            row["images"] = [str(folder / path) for path in row["images"]]
        if last_reply_only:
            *row["prompt"], reply = row.pop("messages")
            row["completion"] = [reply]
    # Otherwise Arrow gives each call the arguments of all the others, as nulls, and the model learns to write them.
    dataset = Dataset.from_list(rows, on_mixed_types="use_json")
    return dataset.cast_column("images", List(Image())) if "images" in rows[0] else dataset


def check_template(processor: Any, dataset: Dataset) -> None:
    """A template that knows no tool calls leaves them out in silence, and with them all that the agent did."""
    column = "messages" if "messages" in dataset.column_names else "completion"
    has_calls = any(message.get("tool_calls") for messages in dataset[column] for message in messages)
    if has_calls and "tool_calls" not in str(processor.chat_template):
        raise SystemExit("This model's chat template leaves tool calls out. Give another with --chat-template.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fine-tune a model on webforge's sft export.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("model", help="a name on the Hugging Face Hub, or a folder")
    parser.add_argument("--chat-template", type=Path, help="a Jinja file, in place of the model's own")
    parser.add_argument("--last-reply-only", action="store_true", help="for an export made with --row-per-call")
    parser.add_argument("--output-dir", default="trained")
    args = parser.parse_args()

    processor = AutoProcessor.from_pretrained(args.model)
    dataset = load(args.folder, getattr(processor, "image_token", None), args.last_reply_only)
    if args.chat_template:
        processor.chat_template = args.chat_template.read_text(encoding="utf-8")
    check_template(processor, dataset)
    config = SFTConfig(
        output_dir=args.output_dir,
        max_length=None,  # The default would cut most rows off before their first reply.
        num_train_epochs=1,
        per_device_train_batch_size=1,
        logging_steps=1,
        bf16=torch.cuda.is_available(),
        model_init_kwargs={"dtype": torch.float32},
    )
    trainer = SFTTrainer(args.model, config, train_dataset=dataset, processing_class=processor)
    steps = trainer.train().global_step
    print(f"Took {steps} steps on {len(trainer.train_dataset)} of {len(dataset)} rows.")


if __name__ == "__main__":
    main()
