"""The check in front of the dashboard, around a stand-in that answers everything."""

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from llm_triage.core.errors import InputError, StorageError
from llm_triage.dashboard import sign_in
from llm_triage.dashboard.exposure import LOOPBACK_NAMES, Exposure, public_name
from llm_triage.workflows.accounts import managing
from llm_triage.workflows.project import Role

FORM = {"name": "reviewer-a", "password": "パスワード & more"}
HOST = "triage.example.com"


async def dashboard(scope, receive, send):
    if scope["type"] == "http":
        await PlainTextResponse("private")(scope, receive, send)
        return
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    async for message in socket.iter_text():
        await socket.send_text(message)
    await send({"type": "websocket.close"})


@pytest.fixture
def client(sqlite_project):
    managing.add(sqlite_project, FORM["name"], Role.REVIEWER, FORM["password"])
    return TestClient(sign_in.SignIn(dashboard, sqlite_project), f"https://{HOST}", follow_redirects=False)


def test_every_route_needs_sign_in_and_signing_out_ends_it(client):
    routes = [("GET", "/"), ("GET", "/media/a.csv"), ("PUT", "/_stcore/upload_file/a/b"), ("GET", "/_stcore/metrics")]
    routes.append(("GET", "/static/%2e%2e/media/a.csv"))
    assert {client.request(*route).status_code for route in routes} == {401}
    assert client.get("/_stcore/health").status_code == 200
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(f"wss://{HOST}/_stcore/stream"):
        pass

    cookie = client.post("/sign-in", data=FORM, headers={"Origin": f"https://{HOST}"}).headers["set-cookie"]
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
    assert {client.request(*route).text for route in routes} == {"private"}
    assert client.get("/media/a.csv").headers["cache-control"] == "no-store"
    client.post("/sign-out")
    assert client.get("/", headers={"Cookie": cookie.split(";")[0]}).status_code == 401


def test_a_link_is_followed_after_sign_in_but_never_to_another_site(client):
    form = client.get("/record?key=a%26b&x=1", headers={"Accept": "text/html"}).headers["location"]
    assert client.post(form, data=FORM).headers["location"] == "/record?key=a%26b&x=1"
    for elsewhere in ("//other.invalid", "/\\other.invalid", "https://other.invalid", "/\t/other.invalid"):
        assert client.get("/sign-in", params={"next": elsewhere}).headers["location"] == "/"


def test_a_wrong_name_stays_text_and_is_throttled(client):
    answers = [client.post("/sign-in", data={"name": '"><b>'}) for _ in range(6)]
    assert [answer.status_code for answer in answers] == [401] * 5 + [429]
    assert "<b>" not in answers[0].text and "Try again in 15 minutes" in answers[-1].text
    assert client.post("/sign-in", data={"name": "a" * 40_000}).status_code == 413


def test_the_size_limit_holds_for_a_form_that_states_no_length(client):
    assert client.post("/sign-in", content=iter([b"a=b&" * 1000] * 10)).status_code == 413


@pytest.mark.parametrize("body", [b"", b"name", b"\xff=%ff&name=%ED%A0%80&password=%", b"a=b&" * 2000])
def test_a_malformed_form_is_a_wrong_password(client, body):
    assert client.post("/sign-in", content=body).status_code == 401


def test_a_database_that_is_down_is_not_named(client, monkeypatch):
    def down(*_):
        raise StorageError("secret.db is damaged.")

    monkeypatch.setattr(sign_in.signing_in, "sign_in", down)
    answer = client.post("/sign-in", data=FORM)
    assert answer.status_code == 503 and "secret" not in answer.text


def test_another_sites_page_cannot_use_the_cookie(client):
    client.post("/sign-in", data=FORM)
    foreign = {"Origin": f"https://{HOST}:8000"}
    assert client.post("/sign-out", headers=foreign).status_code == 403
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(f"wss://{HOST}/_stcore/stream", headers=foreign):
        pass


def test_revoking_closes_an_open_socket(client, sqlite_project, monkeypatch):
    monkeypatch.setattr(sign_in, "_RECHECK_SECONDS", 0.02)
    client.post("/sign-in", data=FORM)
    with client.websocket_connect(f"wss://{HOST}/_stcore/stream") as socket:
        socket.send_text("open")
        assert socket.receive_text() == "open"
        managing.revoke(sqlite_project, FORM["name"])
        with pytest.raises(WebSocketDisconnect):
            socket.receive_text()


@pytest.mark.parametrize(
    ("address", "names", "needs_sign_in", "allowed"),
    [
        ("127.0.0.1", LOOPBACK_NAMES, False, {*LOOPBACK_NAMES}),
        ("::1", LOOPBACK_NAMES, False, {*LOOPBACK_NAMES}),
        ("127.0.0.2", LOOPBACK_NAMES, False, {*LOOPBACK_NAMES, "127.0.0.2"}),
        ("127.0.0.1", [*LOOPBACK_NAMES, HOST], True, {*LOOPBACK_NAMES, HOST}),
        ("127.0.0.1", [], True, {"*"}),
        ("0.0.0.0", LOOPBACK_NAMES, True, {"*"}),
        ("", LOOPBACK_NAMES, True, {"*"}),
        ("192.0.2.1", [HOST], True, {HOST}),
    ],
)
def test_only_loopback_under_its_own_names_goes_without_sign_in(address, names, needs_sign_in, allowed):
    exposure = Exposure(address, names)
    assert (exposure.needs_sign_in, set(exposure.allowed_hosts)) == (needs_sign_in, allowed)


@pytest.mark.parametrize("name", [f"https://{HOST}", f"{HOST}:443", "*", ""])
def test_a_public_host_is_a_bare_name(name):
    with pytest.raises(InputError, match="--public-host"):
        public_name(name)


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1", "[::1]"])
def test_a_public_host_is_not_this_machines_own_name(name):
    with pytest.raises(InputError, match="this machine's own name"):
        public_name(name)


def test_the_form_and_its_errors_are_in_the_visitors_language(client):
    japanese = {"Accept-Language": "fr,ja;q=0.8"}
    assert '<html lang="ja">' in client.get("/sign-in", headers=japanese).text
    assert "Sign in to" in client.get("/sign-in", params={"next": "/review?lang=en"}, headers=japanese).text
    assert 'role="alert">名前' in client.post("/sign-in?lang=ja", data={"name": "nobody"}).text
    assert client.post("/sign-in?next=/review&lang=ja", data=FORM).headers["location"] == "/review?lang=ja"
