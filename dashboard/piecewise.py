"""Middleware that sends a download in small pieces.

Streamlit hands over a whole file at once, and compression, HTTP framing and the socket's buffer would each copy it.
"""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

PIECE_BYTES = 1 << 20


def in_pieces(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_pieces(message: Message) -> None:
            body = message.get("body", b"")
            if len(body) <= PIECE_BYTES:
                await send(message)
                return
            for start in range(0, len(body), PIECE_BYTES):
                await send({**message, "body": body[start : start + PIECE_BYTES], "more_body": True})
            await send({**message, "body": b""})

        if scope["type"] == "http" and "/media/" in scope["path"]:
            uncompressed = [(name, value) for name, value in scope["headers"] if name != b"accept-encoding"]
            await app({**scope, "headers": uncompressed}, receive, send_pieces)
        else:
            await app(scope, receive, send)

    return serve
