"""Prints roadtriage's events from NATS as lines of JSON: `python examples/subscriber.py nats://localhost:4222`."""

import argparse
import asyncio
import json

import nats
from google.protobuf.json_format import MessageToDict

from roadtriage.v1 import events_pb2


async def follow(url: str, after: int) -> None:
    async with await nats.connect(url) as client:
        subscription = await client.jetstream().subscribe("roadtriage.events.v1.>", ordered_consumer=True)
        async for message in subscription.messages:
            headers = message.headers or {}
            sequence, name = int(headers["ce-sequence"]), headers["ce-type"]
            kind = getattr(events_pb2, name.rpartition(".")[2], None)
            if sequence > after and kind:  # A newer release may add kinds.
                data = MessageToDict(kind.FromString(message.data))
                print(json.dumps({"sequence": sequence, "type": name, "data": data}), flush=True)
                after = sequence  # A real subscriber commits this together with what it did.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--after", type=int, default=0, metavar="SEQUENCE", help="the last one already handled")
    options = parser.parse_args()
    asyncio.run(follow(options.url, options.after))
