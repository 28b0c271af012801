"""A relay on loopback that delays all that passes: python -m benchmarks.slow_link FROM_PORT TO_PORT SECONDS"""

import asyncio
import sys
from contextlib import suppress


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        while data := await source.read(1 << 16):
            loop.call_later(delay, sink.write, data)
    loop.call_later(delay, sink.close)


async def _relay(near: int, far: int, delay: float) -> None:
    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(2 * delay)  # for TCP's own handshake
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", far)
        await asyncio.gather(_copy(reader, far_writer, delay), _copy(far_reader, writer, delay))

    await (await asyncio.start_server(connect, "127.0.0.1", near)).serve_forever()


if __name__ == "__main__":
    asyncio.run(_relay(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
