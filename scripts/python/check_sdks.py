"""Checks the agent crate's requests and stream fixtures against the providers' own SDKs.

Usage: check_sdks.py REQUESTS_FOLDER FIXTURES_FOLDER
"""

import json
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any, get_args

import anthropic
import openai
from anthropic.types import AnthropicBetaParam
from anthropic.types.beta import message_create_params as beta_messages
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from google import genai
from google.genai import types as gemini
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import BaseModel, ConfigDict, ValidationError

from typed_dicts import faults

Json = dict[str, Any]

ANSWER = "Hello there"


class GeminiRequest(BaseModel):
    """The SDK has a type for each part of the body, and none for the whole."""

    model_config = ConfigDict(extra="forbid")
    contents: list[gemini.Content]
    systemInstruction: gemini.Content | None = None
    tools: list[gemini.Tool] | None = None
    generationConfig: gemini.GenerationConfig | None = None


def gemini_faults(request: Json) -> list[str]:
    try:
        GeminiRequest.model_validate_json(json.dumps(request["body"]))
    except ValidationError as error:
        return [str(error)]
    # The SDK only warns of a value that its enum lacks.
    level = request["body"].get("generationConfig", {}).get("thinkingConfig", {}).get("thinkingLevel", "low")
    return [] if level.upper() in gemini.ThinkingLevel.__members__ else [f"thinkingLevel: {level!r} is unknown"]


def anthropic_faults(request: Json) -> list[str]:
    if not (beta := request["beta"]):
        return faults(request["body"], MessageCreateParamsStreaming)
    named_betas = get_args(AnthropicBetaParam)[1]
    return faults(beta, named_betas, "beta") + faults(request["body"], beta_messages.MessageCreateParamsStreaming)


REQUEST_CHECKS: dict[str, Callable[[Json], list[str]]] = {
    "responses": lambda request: faults(request["body"], ResponseCreateParamsStreaming),
    "completions": lambda request: faults(request["body"], CompletionCreateParamsStreaming),
    "anthropic": anthropic_faults,
    "gemini": gemini_faults,
}


def read_responses(url: str) -> list[str]:
    client = openai.OpenAI(api_key="test", base_url=url, _strict_response_validation=True)
    with client.responses.stream(model="m", input="Hi") as stream:
        response = stream.get_final_response()
    return [response.output_text if item.type == "message" else item.type for item in response.output]


def read_completions(url: str) -> list[str]:
    client = openai.OpenAI(api_key="test", base_url=url, _strict_response_validation=True)
    with client.chat.completions.stream(model="m", messages=[]) as stream:
        message = stream.get_final_completion().choices[0].message
    return [message.content] if message.content else [call.type for call in message.tool_calls or []]


def read_anthropic(url: str) -> list[str]:
    client = anthropic.Anthropic(api_key="test", base_url=url, _strict_response_validation=True)
    with client.messages.stream(model="m", max_tokens=1, messages=[]) as stream:
        return [block.text if block.type == "text" else block.type for block in stream.get_final_message().content]


def read_gemini(url: str) -> list[str]:
    client = genai.Client(api_key="test", http_options=gemini.HttpOptions(base_url=url))
    chunks = client.models.generate_content_stream(model="m", contents="Hi")
    parts = [part for chunk in chunks for part in chunk.parts or []]
    text = "".join(part.text or "" for part in parts if not part.thought)
    return [text] if text else ["call" if part.function_call else "thought" for part in parts]


# Each fixture, with what the SDK must make of it. The Rust tests expect the same.
STREAM_CHECKS: list[tuple[str, Callable[[str], list[str]], list[str]]] = [
    ("responses-call.sse", read_responses, ["reasoning", "Looking.", "function_call", "reasoning", "function_call"]),
    ("responses-text.sse", read_responses, [ANSWER]),
    ("completions-call.sse", read_completions, ["function"]),
    ("completions-text.sse", read_completions, [ANSWER]),
    ("anthropic-call.sse", read_anthropic, ["thinking", "redacted_thinking", "tool_use"]),
    ("anthropic-interleaved.sse", read_anthropic, ["thinking", "Looking.", "tool_use", "thinking", "tool_use"]),
    ("anthropic-text.sse", read_anthropic, [ANSWER]),
    ("anthropic-refusal.sse", read_anthropic, []),
    ("gemini-call.sse", read_gemini, ["thought", "call"]),
    ("gemini-signed.sse", read_gemini, ["Looking."]),
    ("gemini-text.sse", read_gemini, [ANSWER]),
]


def serve(fixtures: Path) -> HTTPServer:
    """Answers a request under `/NAME/` with the fixture of that name."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write((fixtures / self.path.split("/")[1]).read_bytes())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def check_requests(folder: Path) -> list[str]:
    found = []
    for name, check in REQUEST_CHECKS.items():
        requests = json.loads((folder / f"{name}.json").read_text())
        found += [f"{name} request {at}: {fault}" for at, request in enumerate(requests) for fault in check(request)]
        spoiled = requests[-1] | {"body": json.loads(json.dumps(requests[-1]["body"]).replace('"role"', '"rule"'))}
        if not check(spoiled):
            found.append(f"{name}: the check passed a request with a misspelt key")
        print(f"{name}: {len(requests)} requests")
    return found


def check_streams(fixtures: Path) -> list[str]:
    port = serve(fixtures).server_port
    results = [(name, read(f"http://127.0.0.1:{port}/{name}/"), wanted) for name, read, wanted in STREAM_CHECKS]
    print(f"{len(results)} streams")
    return [f"{name}: the SDK read {got}, not {wanted}" for name, got, wanted in results if got != wanted]


if __name__ == "__main__":
    print(f"openai {openai.__version__}, anthropic {anthropic.__version__}, google-genai {genai.__version__}")
    problems = check_requests(Path(sys.argv[1])) + check_streams(Path(sys.argv[2]))
    sys.exit("\n".join(problems) or None)
