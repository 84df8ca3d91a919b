"""The official Python client, which gets its own token. It prints what it saw, as JSON."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import ClientCredentialsAuth
from mcp.client.streamable_http import streamable_http_client


async def main(endpoint: str, issuer: str, client_id: str, secret: str, mode: str) -> None:
    auth = ClientCredentialsAuth(
        endpoint, issuer=issuer, client_id=client_id, client_secret=secret, scopes=["agent.support"]
    )
    async with httpx2.AsyncClient(auth=auth, trust_env=False) as http:
        async with Client(streamable_http_client(endpoint, http_client=http), mode=mode) as client:
            listed = await client.list_tools()
            order = await client.call_tool("getOrder", {"id": "SO-1"})
            refund = await client.call_tool("refund", {"amount": 2500})
            seen = {
                "version": client.protocol_version,
                "tools": [tool.name for tool in listed.tools],
                "order": order.content[0].text,
                "refund": refund.meta["acc-reach/decision"],
            }
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
