"""Chromium's only way to the network: a proxy that lets nothing through but pages' websockets.

All other requests are answered by `relay` before they get here, so whatever else arrives is
Chromium calling home, or something that slipped past.
"""

import asyncio
import re
from collections import Counter
from contextlib import closing, suppress
from urllib.parse import urlsplit

from ..http.resolver import resolve
from ..policy.access import Access

_CONNECT = re.compile(rb"CONNECT \[?([\w.:-]+?)\]?:(\d+) ")
# A page's word of a websocket may arrive after the connection does.
_PATIENCE = 2


class Gate:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._expected: Counter[tuple[str, int]] = Counter()
        self._tunnels: set[asyncio.StreamWriter] = set()

    async def open(self) -> int:
        """The port."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return self._server.sockets[0].getsockname()[1]

    def close(self) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.close()

    def expect(self, websocket_url: str) -> None:
        url = urlsplit(websocket_url)
        self._expected[url.hostname or "", url.port or (443 if url.scheme == "wss" else 80)] += 1

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._tunnels.add(writer)
        with closing(writer), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            asked = _CONNECT.match(await reader.readuntil(b"\r\n\r\n"))
            far = asked and await self._connect(asked[1].decode(), int(asked[2]))
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n" if far else b"HTTP/1.1 403 Forbidden\r\n\r\n")
            if far:
                await asyncio.gather(self._pump(reader, far[1]), self._pump(far[0], writer))
        self._tunnels.discard(writer)

    async def _connect(
        self, host: str, port: int
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        for _ in range(20):
            if not self._expected[host, port]:
                await asyncio.sleep(_PATIENCE / 20)
        if not self._expected[host, port]:
            return None
        self._expected[host, port] -= 1
        hosts, host = self._access.hosts_for_resources(), host.rstrip(".")
        if hosts.check_url(f"http://[{host}]/" if ":" in host else f"http://{host}/"):
            return None
        addresses = await resolve(host)
        for address in () if hosts.check_addresses(host, addresses) else addresses:
            with suppress(OSError):
                return await asyncio.open_connection(address, port)
        return None

    async def _pump(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        allowance = self._access.max_response_size
        with closing(writer), suppress(OSError):
            while (data := await reader.read(65536)) and (allowance := allowance - len(data)) >= 0:
                writer.write(data)
                await writer.drain()
