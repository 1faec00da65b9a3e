"""A league's members as real clients of the SDK."""

import asyncio
import ssl

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

# The league is served in plain HTTP on loopback, and a client would load the machine's certificates for each call.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Member:
    """`member(tool, **arguments)` gives the answer, or the text of the error. `heard` keeps all of them."""

    def __init__(self, address, token):
        self.url, self.headers, self.heard = f"{address}/mcp", {"Authorization": f"Bearer {token}"}, []

    async def ask(self, question):
        async with (
            httpx2.AsyncClient(headers=self.headers, timeout=120, verify=NO_CERTIFICATES) as http,
            Client(streamable_http_client(self.url, http_client=http)) as client,
        ):
            return await question(client)

    def tools(self):
        return {tool.name for tool in asyncio.run(self.ask(lambda client: client.list_tools())).tools}

    def __call__(self, tool, **arguments):
        result = asyncio.run(self.ask(lambda client: client.call_tool(tool, arguments)))
        self.heard.append(result.content[0].text if result.is_error else result.structured_content)
        return self.heard[-1]
