"""The sign-in page, and the check in front of every other route: pages, the socket, downloads and uploads."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote, urlencode

from jinja2 import Template
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, MutableHeaders, QueryParams
from starlette.formparsers import FormParser
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import request_response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from llm_triage.core.errors import NotAllowedError, StorageError
from llm_triage.core.language import configured_language, current_language, first_known, reading_in
from llm_triage.core.message import language_names, words
from llm_triage.dashboard.widgets.text import say
from llm_triage.workflows.accounts import signing_in
from llm_triage.workflows.project import Project

_PAGE = Template(Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8"), autoescape=True)
_OPEN = re.compile(r"/_stcore/health|/static/[\w/-]+(\.[\w-]+)+")  # Streamlit's own code, and nothing of the project.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")  # A browser reads //host and /\host as another site.
_LARGEST_FORM = 32_000
_RECHECK_SECONDS = 2
_POLICY_VIOLATION = 1008


class SignIn:
    in_use: ClassVar["SignIn | None"] = None  # The pages ask it who is looking.

    def __init__(self, app: ASGIApp, project: Project, base_path: str = "") -> None:
        self.app, self.project = app, project
        self.base = f"/{base_path.strip('/')}".rstrip("/")
        # A browser sends a cookie to every port of a host, and each may serve another project.
        self.cookie = f"llm_triage_{project.revision()[0][:8]}"
        self._hashing = asyncio.Semaphore(2)  # Each check of a password takes 64 MB.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._socket(HTTPConnection(scope), receive, send)
        elif scope["type"] == "http" and not _OPEN.fullmatch(scope["path"].removeprefix(self.base)):
            request = Request(scope, receive)
            try:
                answer = await self._answer(request)
                await answer(scope, receive, _privately(send))
            except StorageError:  # Its message names the database, which is not for strangers.
                answer = _refusal(request, "sign_in_page.no_database", 503)
                await answer(scope, receive, _privately(send))
        else:
            await self.app(scope, receive, send)

    async def _answer(self, request: Request) -> ASGIApp:
        path, reading = request.scope["path"].removeprefix(self.base), request.method in ("GET", "HEAD")
        if not reading and not _same_origin(request):
            return _refusal(request, "sign_in_page.other_site", 403)
        if (request.method, path) == ("POST", "/sign-in"):
            return RequestBodyLimitMiddleware(request_response(self._sign_in), _LARGEST_FORM)
        if (request.method, path) == ("POST", "/sign-out"):
            return await self._sign_out(request)
        known = await self._knows(request)
        if path == "/sign-in":
            return self._onward(request) if known else _form(request)
        if known:
            return Response(status_code=204) if path == "/signed-in" else self.app
        if reading and "text/html" in request.headers.get("accept", ""):
            query = request.scope["query_string"].decode("latin-1")
            wanted = quote(request.scope["path"]) + (f"?{query}" if query else "")
            return RedirectResponse(f"{self.base}/sign-in?{urlencode({'next': wanted})}", 303)
        return _refusal(request, "sign_in_page.required", 401)

    async def _sign_in(self, request: Request) -> Response:
        # Not request.form(), which would also parse file uploads. The size limit already bounds the number of fields.
        form = await FormParser(request.headers, request.stream(), max_fields=_LARGEST_FORM).parse()
        name, password = str(form.get("name", "")), str(form.get("password", ""))
        address = request.client.host if request.client else ""
        try:
            async with self._hashing:
                token = await run_in_threadpool(signing_in.sign_in, self.project, name, password, address)
        except NotAllowedError as error:
            return _form(request, name, error, 429 if isinstance(error, signing_in.ThrottledError) else 401)
        response = self._onward(request)
        # Behind a proxy the request itself is plain HTTP, but the browser says where its page came from.
        secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
        lifetime = int(signing_in.LIFETIME.total_seconds())
        response.set_cookie(self.cookie, token, lifetime, secure=secure, httponly=True, samesite="lax")
        return response

    async def _sign_out(self, request: Request) -> Response:
        if token := request.cookies.get(self.cookie):
            await run_in_threadpool(signing_in.sign_out, self.project, token)
        response = RedirectResponse(f"{self.base}/sign-in", 303)
        response.delete_cookie(self.cookie)
        return response

    def _onward(self, request: Request) -> Response:
        wanted = request.query_params.get("next", "")
        address = wanted if _OWN_PATH.fullmatch(wanted) else f"{self.base}/"
        if asked := first_known(request.query_params.get("lang")):
            address = str(URL(address).include_query_params(lang=asked))
        return RedirectResponse(address, 303)

    async def _socket(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        """A socket outlives the request that opened it, so it is closed once its sign-in ends."""
        admitted = False
        with suppress(StorageError):
            admitted = _same_origin(connection) and await self._knows(connection)
        if not admitted:
            return await WebSocketClose(_POLICY_VIOLATION)(connection.scope, receive, send)
        ended = asyncio.ensure_future(self._until_signed_out(connection))

        async def receive_while_signed_in() -> Message:
            message = asyncio.ensure_future(receive())
            await asyncio.wait((message, ended), return_when=asyncio.FIRST_COMPLETED)
            if not ended.done():
                return message.result()
            message.cancel()
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        try:
            await self.app(connection.scope, receive_while_signed_in, send)
        finally:
            ended.cancel()

    async def _until_signed_out(self, connection: HTTPConnection) -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            with suppress(StorageError):  # An outage signs nobody out, and no page can be read during it.
                if not await self._knows(connection):
                    return

    async def _knows(self, connection: HTTPConnection) -> bool:
        token = connection.cookies.get(self.cookie)
        return await run_in_threadpool(signing_in.actor_of, self.project, token) is not None


def _form(request: Request, name: str = "", problem: object = "", status: int = 200) -> Response:
    with reading_in(_language(request)):
        others = [
            (code, label, "?" + urlencode({**request.query_params, "lang": code}))
            for code, label in language_names().items()
            if code != current_language()
        ]
        text = {part: words(f"sign_in_page.{part}") for part in ("title", "heading", "name", "password", "hint")}
        language = current_language().replace("_", "-")
        page = _PAGE.render(name=name, problem=say(problem), text=text, language=language, other_languages=others)
    return HTMLResponse(page, status)


def _refusal(request: Request, id: str, status: int) -> Response:
    with reading_in(_language(request)):
        return PlainTextResponse(words(id), status)


def _language(request: Request) -> str | None:
    """Nobody is signed in, so there is no saved choice."""
    onward = QueryParams(request.query_params.get("next", "").partition("?")[2])
    asked = (request.query_params.get("lang"), onward.get("lang"))
    return first_known(*asked, configured_language(), request.headers.get("accept-language"))


def _same_origin(connection: HTTPConnection) -> bool:
    """A browser names the page that is asking. Any other client has no cookie but its own."""
    origin = connection.headers.get("origin")
    return origin is None or origin.partition("://")[2] == connection.headers.get("host")


def _privately(send: Send) -> Send:
    """No cache may keep a download for the next person, and no other site may frame a page."""

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update({"Cache-Control": "no-store", "X-Frame-Options": "SAMEORIGIN"})
        await send(message)

    return sending
