"""Cuts LiteLLM's table of models down to the chat models of the vendors that Skilldock knows.

Usage: update_model_table.py LITELLM_WHEEL DATA_FOLDER
"""

import json
import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

Entry = dict[str, Any]

TABLE_IN_WHEEL = "litellm/model_prices_and_context_window_backup.json"
# The same ids as in crates/protocol/src/vendor.rs. OpenRouter's own list has its prices.
VENDORS = ("anthropic", "deepseek", "gemini", "groq", "mistral", "openai", "xai")
PRICE_FIELDS = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cachedInput": "cache_read_input_token_cost",
    "cacheWrite": "cache_creation_input_token_cost",
}


def prices(entry: Entry, suffix: str = "") -> dict[str, float] | None:
    """In dollars a million tokens. A zero there mostly stands for "not known"."""
    found = {ours: entry.get(theirs + suffix) or entry.get(theirs) for ours, theirs in PRICE_FIELDS.items()}
    if not (found["input"] and found["output"]):
        return None
    return {name: round(price * 1e6, 6) for name, price in found.items() if price}


def long_prompt(entry: Entry) -> Entry | None:
    for key in entry:
        match = re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key)
        if match and (higher := prices(entry, match[1])):
            return {"aboveTokens": int(match[2]) * 1000, "prices": higher}
    return None


def thinking_off(vendor: str, entry: Entry) -> str | None:
    if entry.get("supports_between_tools_thinking"):
        return "betweenTools"
    lowest = "minimal" if vendor == "gemini" else "none"
    if entry.get("thinking_always_on") or entry.get(f"supports_{lowest}_reasoning_effort") is False:
        return "impossible" if entry.get("supports_reasoning") else None
    return None


def facts(vendor: str, entry: Entry) -> Entry:
    known = {
        "contextTokens": entry.get("max_input_tokens"),
        "prices": prices(entry),
        "longPrompt": long_prompt(entry),
        "thinkingOff": thinking_off(vendor, entry),
    }
    if vendor in ("gemini", "openai") and not entry.get("supports_reasoning"):
        known["thinks"] = False
    if vendor == "anthropic":
        known["maxOutputTokens"] = entry.get("max_output_tokens")
        known["thinksAdaptively"] = bool(entry.get("supports_adaptive_thinking"))
        known["thinksByDefault"] = bool(entry.get("thinking_always_on") or entry.get("thinking_on_by_default"))
    return {name: value for name, value in known.items() if value is not None}


def models_of(vendor: str, table: dict[str, Entry]) -> dict[str, Entry]:
    today = datetime.now(UTC).date().isoformat()
    return {
        name.removeprefix(f"{vendor}/"): facts(vendor, entry)
        for name, entry in table.items()
        if entry.get("litellm_provider") == vendor
        and entry.get("mode") in ("chat", "responses")
        and entry.get("deprecation_date", "9999") > today
        and not name.startswith("ft:")
        and (entry.get("max_input_tokens") or prices(entry))
    }


def main(wheel: Path, folder: Path) -> None:
    version = wheel.name.split("-")[1]
    with ZipFile(wheel) as archive:
        table = json.loads(archive.read(TABLE_IN_WHEEL))
        licence = archive.read(f"litellm-{version}.dist-info/licenses/LICENSE")
    sections = []
    for vendor in VENDORS:
        models = sorted(models_of(vendor, table).items())
        if not models:
            sys.exit(f"LiteLLM {version} lists no chat model of {vendor}. Has its table changed its form?")
        # A model on each line, so that an update reads as a diff.
        lines = (f"{json.dumps(name)}:{json.dumps(known, separators=(',', ':'))}" for name, known in models)
        sections.append(f'"{vendor}":{{\n' + ",\n".join(lines) + "\n}")
    source = json.dumps(f"LiteLLM {version} by Berri AI, under the MIT licence in LICENSE.litellm")
    (folder / "models.json").write_text(f'{{"source":{source},"models":{{\n' + ",\n".join(sections) + "\n}}\n")
    (folder / "LICENSE.litellm").write_bytes(licence)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
