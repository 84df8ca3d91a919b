"""Check reach's outputs with the providers' own SDKs, offline, and call the gateway with the official MCP client.

usage: providers.py REACH ROUTE [ARGUMENT...]
The arguments choose the project, as in `--config FILE`. With none, it is the sample shop, and the gateway is tried too.
"""

import asyncio
import contextlib
import http.server
import json
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import anthropic
import botocore.session
import fastmcp
import mcp
import openai
import pydantic
from google import genai

ROOT = Path(__file__).resolve().parent.parent
SHOP = ["--config", str(ROOT / "fixtures/shop/reach.yaml")]
received: list[str] = []


class Recorder(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        received.append(self.path + self.rfile.read(int(self.headers.get("content-length", 0))).decode())
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_GET = do_POST

    def log_message(self, *_: Any) -> None:
        pass


def clients(url: str) -> dict[str, Any]:
    session = botocore.session.get_session()
    session.set_credentials("key", "secret")
    return {
        "openai": openai.OpenAI(base_url=url, api_key="key"),
        "openai-chat": openai.OpenAI(base_url=url, api_key="key"),
        "anthropic": anthropic.Anthropic(base_url=url, api_key="key"),
        "gemini": genai.Client(api_key="key", http_options={"base_url": url}),
        "bedrock": session.create_client("bedrock-runtime", region_name="us-east-1", endpoint_url=url),
    }


def check_formats(manifest: list[str], url: str) -> None:
    def tools(*flags: str) -> Any:
        return json.loads(subprocess.run([*manifest, *flags], check=True, capture_output=True).stdout)

    names = [tool["name"] for tool in tools()["tools"]]
    assert names
    types = {
        "openai": openai.types.responses.FunctionTool,
        "openai-chat": openai.types.chat.ChatCompletionFunctionTool,
        "anthropic": anthropic.types.ToolParam,
    }
    for name, kind in types.items():
        for flags in ([], ["--strict-schemas"]):
            pydantic.TypeAdapter(list[kind]).validate_python(tools("--format", name, *flags))

    by_format = clients(url)
    snippets = re.findall(r"```python\n(# ([a-z-]+).*?)```", (ROOT / "docs/providers.md").read_text(), re.S)
    assert len(snippets) == 7
    for snippet, name in snippets:
        Path(f"{name}.json").write_text(json.dumps(tools("--format", name)))
        scope = {"json": json, "mcp": mcp, "fastmcp": fastmcp, "client": by_format.get(name), "model": "model", "question": "?"}
        received.clear()
        exec(snippet, scope)
        if name == "mcp":
            assert [tool.name for tool in scope["result"].tools] == names
        elif name == "openapi":
            built = [tool.name for tool in asyncio.run(scope["server"].list_tools())]
            assert len(built) == len(names), (len(built), len(names))
            assert {name for name in names if len(name) < 56 and "-" not in name} <= set(built)
        else:
            assert all(f'"{tool}"' in received[0] for tool in names), name
        print(f"{name}: {len(names)} tools")


async def check_gateway(reach: str, url: str) -> None:
    arguments = ["serve", *SHOP, "--route", "customer-service", "--subject", "u1", "--tenant", "north"]
    server = mcp.StdioServerParameters(command=reach, args=[*arguments, "--upstream", url, "--ledger", "ledger.db"])
    received.clear()
    async with mcp.stdio_client(server) as streams, mcp.ClientSession(*streams) as session:
        await session.initialize()
        assert len((await session.list_tools()).tools) == 10
        read = await session.call_tool("getOrder", {"order_id": "SO-1001"})
        refund = await session.call_tool("createRefundRequest", {"order_id": "SO-1001", "amount": 2500, "reason": "late"})
    assert [result.meta["acc-reach/decision"] for result in (read, refund)] == ["allow", "hold"]
    assert received == ["/orders/SO-1001"]
    print("gateway: listed and called")


def main(reach: str, route: str, *project: str) -> None:
    reach = str(Path(reach).resolve())
    recorder = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=recorder.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{recorder.server_port}"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        check_formats([reach, "manifest", *(project or SHOP), "--route", route], url)
        if not project:
            asyncio.run(check_gateway(reach, url))


if __name__ == "__main__":
    main(*sys.argv[1:])
