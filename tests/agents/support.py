"""A loopback API, and a way to run each framework's snippet with a scripted model.

Each model makes the given calls in one turn, and then says what it was told of them.
"""

import asyncio
import json
import threading
from dataclasses import asdict, dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx2
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call
from pydantic_ai import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

import host
import with_openai_agents
import with_pydantic_ai

Call = tuple[str, str]  # a tool's name, and the text of its arguments
CREDENTIALS = {"Authorization": "Bearer not-a-real-token"}
SNIPPETS = Path(host.__file__).parent


@dataclass
class Arrival:
    method: str
    target: str
    headers: Message
    body: bytes


class Api:
    """Records each request, and answers it with 200."""

    def __init__(self) -> None:
        arrivals: list[Arrival] = []

        class Handler(BaseHTTPRequestHandler):
            def record(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                arrivals.append(Arrival(self.command, self.path, self.headers, body))
                answer = b'{"state": "accepted-by-the-api"}'
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = record

        self.arrivals = arrivals
        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self) -> None:
        self.server.shutdown()
        self.server.server_close()


def openai_model(calls: list[Call]) -> ScriptedModel:
    def report(call: ModelCall) -> ModelStep:
        told = [item["output"] for item in call.input if item.get("type") == "function_call_output"]
        return ModelStep(output=[assistant_message("\n".join(told))])

    made = [function_call(name, text, call_id=f"call-{index}") for index, (name, text) in enumerate(calls)]
    return ScriptedModel([made, ModelStep(responder=report)])


async def run_openai_agents(calls: list[Call], caller: host.Caller, review: host.Review, url: str) -> str:
    async with httpx2.AsyncClient(base_url=url, headers=CREDENTIALS) as api:
        return await with_openai_agents.run(openai_model(calls), "Help.", caller, review, api)


async def run_pydantic_ai(calls: list[Call], caller: host.Caller, review: host.Review, _url: str) -> str:
    def respond(messages: list[ModelMessage], _info: AgentInfo) -> ModelResponse:
        if len(messages) == 1:
            return ModelResponse([ToolCallPart(name, text) for name, text in calls])
        told = [str(getattr(part, "content", "")) for message in messages[2:] for part in message.parts]
        return ModelResponse([TextPart("\n".join(told))])

    return await with_pydantic_ai.run(FunctionModel(respond), "Help.", caller, review)


async def run_ai_sdk(calls: list[Call], caller: host.Caller, review: host.Review, url: str) -> str:
    script = json.dumps({"calls": calls, "caller": asdict(caller), "api": {"url": url, "headers": CREDENTIALS}})
    pipe = asyncio.subprocess.PIPE
    program = SNIPPETS / "scripted-ai-sdk.js"
    node = await asyncio.create_subprocess_exec("node", program, script, stdin=pipe, stdout=pipe)
    assert node.stdin and node.stdout
    try:
        while "review" in (line := json.loads(await node.stdout.readline())):
            answer = await review(line["review"])
            node.stdin.write(json.dumps({"approved": answer.approved, "reason": answer.reason}).encode() + b"\n")
        return str(line["told"])
    finally:
        node.stdin.close()
        await node.wait()
