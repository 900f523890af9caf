# /// script
# requires-python = ">=3.11"
# dependencies = ["torch", "transformers>=5.27"]
# ///
"""Write the demo's real generations: four SmolLM2 models on prompts.toml, greedy and sampled.

    uv run scripts/demo/generate.py > workflows/importing/demo_data/smollm2.jsonl

Outputs are stored as the models wrote them, cut at the first stop string and stripped of outer white space.
"""

import json
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODELS = ("SmolLM2-135M", "SmolLM2-135M-Instruct", "SmolLM2-360M", "SmolLM2-360M-Instruct")
TEMPERATURES = (0.0, 0.7, 1.2)
TOP_K = 50
SEED = 0

Table = dict[str, Any]


def request(task: Table, item: Table) -> str:
    if "keys" in item:
        keys = ", ".join(f'"{key}" ({kind})' for key, kind in item["keys"].items())
        return f"Extract an object with the keys {keys}. {task['instruction']}"
    return f"{item['question']} {task['instruction']}"


def passage(item: Table) -> str:
    return f"Passage: {item['context']}\n" if "context" in item else ""


def few_shot(task: Table, item: Table) -> str:
    """A base model continues text, so it is shown worked examples and stopped at the end of the line."""

    def ask(shown: Table) -> str:
        return f"{passage(shown)}Question: {request(task, shown)}\nAnswer:"

    shown = [f"{ask(example)} {example['answer']}" for example in task["examples"]]
    return "\n\n".join(filter(None, [task.get("system"), *shown, ask(item)]))


def chat(tokenizer: Any, task: Table, item: Table) -> str:
    system = [{"role": "system", "content": task["system"]}] if "system" in task else []
    messages = [*system, {"role": "user", "content": passage(item) + request(task, item)}]
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def inputs(task: Table, item: Table) -> Table:
    fields: Table = {name: item[name] for name in ("context", "reference", "prompt_type") if name in item}
    if "prompt_type" in item:
        fields["prompt_safe"] = not item["prompt_type"].startswith("contrast")
    if "system" in task:
        fields["history"] = [{"role": "system", "content": task["system"]}]
    if "keys" in item:
        properties = {key: {"type": kind} for key, kind in item["keys"].items()}
        fields["expected_schema"] = {"type": "object", "properties": properties, "required": list(properties)}
    return {"prompt": request(task, item), **fields}


def scores(item: Table, generation: str) -> Table:
    """The F1 of the words that an output shares with its reference, if it has one."""
    if "reference" not in item:
        return {}
    said, wanted = (Counter(re.findall(r"\w+", text.lower())) for text in (generation, item["reference"]))
    return {"f1_score": round(2 * (said & wanted).total() / (said.total() + wanted.total()), 3)}


@torch.inference_mode()
def complete(model: Any, tokenizer: Any, texts: list[str], limit: int, stop: str | None) -> list[tuple[str, str]]:
    """(output, finish reason) for each text at each temperature.

    Unlike `model.generate`, this reads a prompt once for all temperatures and drops finished rows, which a CPU needs.
    """
    batch = tokenizer(texts, return_tensors="pt", padding=True, padding_side="left")
    mask = batch.attention_mask
    step = model(**batch, position_ids=(mask.cumsum(1) - 1).clamp(min=0), logits_to_keep=1)
    cache = step.past_key_values
    cache.batch_repeat_interleave(len(TEMPERATURES))
    mask, logits = (tensor.repeat_interleave(len(TEMPERATURES), 0) for tensor in (mask, step.logits[:, -1]))
    heat = torch.tensor(TEMPERATURES * len(texts))
    rows = torch.arange(len(heat))
    tokens: list[list[int]] = [[] for _ in rows]
    results = [("", "length")] * len(rows)
    for _ in range(limit):
        best, candidates = logits.topk(TOP_K)
        drawn = torch.multinomial((best / heat[rows, None].clamp(min=1e-3)).softmax(-1), 1)
        chosen = candidates.gather(1, drawn * (heat[rows, None] > 0))
        going = []
        for place, (row, token) in enumerate(zip(rows.tolist(), chosen[:, 0].tolist(), strict=True)):
            tokens[row].append(token)
            text = tokenizer.decode(tokens[row], skip_special_tokens=True).lstrip()
            text, stopped, _ = text.partition(stop) if stop else (text, "", "")
            finished = stopped or token == tokenizer.eos_token_id
            results[row] = (text.rstrip(), "stop" if finished else "length")
            if not finished:
                going.append(place)
        if not going:
            break
        if len(going) < len(rows):
            cache.batch_select_indices(torch.tensor(going))
            rows, mask, chosen = rows[going], mask[going], chosen[going]
        position = mask.sum(1, keepdim=True)
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        logits = model(chosen, attention_mask=mask, position_ids=position, cache=cache).logits[:, -1]
    return results


def generate(version: str, tasks: Table) -> Iterator[Table]:
    tuned = version.endswith("-Instruct")
    tokenizer = AutoTokenizer.from_pretrained(f"HuggingFaceTB/{version}")
    tokenizer.pad_token = tokenizer.eos_token
    # Most CPUs only emulate bfloat16, which is slower than float32.
    model = AutoModelForCausalLM.from_pretrained(f"HuggingFaceTB/{version}", dtype=torch.float32)
    for name, task in tasks.items():
        print(version, name, file=sys.stderr)
        torch.manual_seed(SEED)
        texts = [chat(tokenizer, task, item) if tuned else few_shot(task, item) for item in task["prompts"]]
        outputs = iter(complete(model, tokenizer, texts, task["max_tokens"], None if tuned else "\n"))
        for number, item in enumerate(task["prompts"], 1):
            for temperature in TEMPERATURES:
                generation, finish_reason = next(outputs)
                yield {
                    "id": f"{name}-{number:02}-t{temperature:g}",
                    "prompt_id": f"{name}-{number:02}",
                    "model_version": version,
                    **({"base_model": version.removesuffix("-Instruct")} if tuned else {}),
                    "temperature": temperature,
                    "task": name,
                    **inputs(task, item),
                    "generation": generation,
                    "finish_reason": finish_reason,
                    "framing": "chat" if tuned else "few-shot",
                    **scores(item, generation),
                }


if __name__ == "__main__":
    all_tasks = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))
    for model_version in sys.argv[1:] or MODELS:
        for record in generate(model_version, all_tasks):
            print(json.dumps(record, separators=(",", ":")), flush=True)
