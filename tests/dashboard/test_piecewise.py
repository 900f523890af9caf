import asyncio
import random

import pytest
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response

from llm_triage.dashboard.piecewise import PIECE_BYTES, in_pieces


@pytest.mark.parametrize("size", [0, PIECE_BYTES, 2 * PIECE_BYTES + 1])
def test_a_download_arrives_whole_and_in_small_pieces(size):
    file, sent = random.Random(0).randbytes(size), []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": "/media/a.csv", "headers": [(b"accept-encoding", b"gzip")]}
    asyncio.run(in_pieces(GZipMiddleware(Response(file)))(scope, None, send))
    _, *pieces = sent
    assert b"".join(each["body"] for each in pieces) == file
    assert max(len(each["body"]) for each in pieces) <= PIECE_BYTES
    assert [bool(each.get("more_body")) for each in pieces] == [True] * (len(pieces) - 1) + [False]
