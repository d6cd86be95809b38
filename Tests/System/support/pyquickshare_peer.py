"""Drives pyquickshare: `receive`, or `send FILE` to the first receiver that it finds."""

import asyncio
import json
import sys

import pyquickshare
from pyquickshare import send as sending
from pyquickshare.receive import to_pin


def report(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


async def receive():
    async for offer in pyquickshare.receive(endpoint_id=b"PEER"):
        report("offer", pin=offer.pin)
        results = await offer.accept()
        report("done", texts=[each.text for each in results if hasattr(each, "text")])


async def send(file):
    exchange, limit = sending.do_client_key_exchange, sending.with_semaphore

    async def exchange_and_report(*streams):
        keys = await exchange(*streams)
        report("offer", pin=to_pin(keys.auth_string))
        return keys

    sending.do_client_key_exchange = exchange_and_report
    # It skips virtual interfaces, and mixes up a file's chunks unless it reads one at a time.
    sending.get_interfaces = lambda: ["eth0"]
    sending.with_semaphore = lambda _: limit(asyncio.Semaphore(1))
    found = await pyquickshare.discover_services()
    await found.task
    info = (await anext(found)).service_info
    reader, writer = await asyncio.open_connection(info.parsed_addresses()[0], info.port)
    # It writes a file's end from another thread, which asyncio does not allow.
    loop, write = asyncio.get_running_loop(), writer.write
    writer.write = lambda data: loop.call_soon_threadsafe(write, data)
    await sending._handle_target(file, reader, writer)


asyncio.run(receive() if sys.argv[1] == "receive" else send(sys.argv[2]))
