"""The server's middleware: the Host check, sign-in or a loopback check, and downloads in pieces."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from llm_triage.core.errors import InputError, TriageError
from llm_triage.core.message import Message
from llm_triage.dashboard import session, streamlit_internals
from llm_triage.dashboard.exposure import Exposure, bracketed, is_loopback, require_accounts
from llm_triage.dashboard.piecewise import in_pieces
from llm_triage.dashboard.sign_in import SignIn
from llm_triage.workflows.project import open_project


def private_middleware() -> list[Middleware]:
    streamlit_internals.stop_address_lookups()
    return [Middleware(_guarded), Middleware(in_pieces)]


def _guarded(app: ASGIApp) -> ASGIApp:
    """Built as the server starts, from Streamlit's own settings, so that it holds however the server was started."""
    exposure = Exposure(st.get_option("server.address") or "", st.get_option("server.allowedHosts"))
    try:
        guarded = _behind_sign_in(app) if exposure.needs_sign_in else _for_this_machine(app)
    except TriageError as error:
        return _refusing(Message("terminal.error", cause=error))
    hosts = exposure.allowed_hosts
    streamlit_internals.set_allowed_hosts(hosts)
    # Streamlit checks the Host header of its socket only, which would leave downloads open to DNS rebinding.
    return TrustedHostMiddleware(guarded, [bracketed(host) for host in hosts], www_redirect=False)


def _behind_sign_in(app: ASGIApp) -> ASGIApp:
    if session.demo_only():
        raise InputError(Message("serve.demo_is_local"))
    project = open_project()
    require_accounts(project)
    SignIn.in_use = SignIn(app, project, st.get_option("server.baseUrlPath"))
    return SignIn.in_use


def _for_this_machine(app: ASGIApp) -> ASGIApp:
    """Another ASGI server can listen on an address that Streamlit's settings know nothing of."""
    refusal = _refusing(Message("serve.loopback_only"))

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        local = scope["type"] == "lifespan" or is_loopback((scope.get("server") or [""])[0].removeprefix("::ffff:"))
        await (app if local else refusal)(scope, receive, send)

    return checked


def _refusing(message: Message) -> ASGIApp:
    """Its reader is whoever started the server, so the message keeps a terminal's words."""

    async def refuse(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await receive()
            await send({"type": "lifespan.startup.failed", "message": message})
        else:
            await PlainTextResponse(message, 403)(scope, receive, send)

    return refuse
