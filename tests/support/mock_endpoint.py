"""An OpenAI-compatible server on a free local port, whose answers a test scripts."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    """A response as it is, where a script's plain text would be wrapped as a completion. Status 0 hangs up."""

    status: int
    body: object = ""
    headers: tuple = ()


class Seen(NamedTuple):
    path: str
    body: dict
    authorization: str | None
    headers: dict


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(Seen(self.path, body, self.headers["Authorization"], dict(self.headers)))
        answer = self.server.script(body)
        if not isinstance(answer, Raw):
            choice = {"message": {"content": answer}} if "messages" in body else {"text": answer}
            answer = Raw(200, {"choices": [{**choice, "finish_reason": "stop"}]})
        if not answer.status:
            return
        content = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in (*answer.headers, ("Content-Length", len(content))):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *args):
        pass


@contextmanager
def mock_endpoint(script):
    """`script` takes a request's body. The server has `url`, `seen`, and a `script` that can be changed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.seen, server.url = script, [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def chat_reply(content, finish_reason="stop", **message):
    return Raw(200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]})


def api_error(status, message, **details):
    return Raw(status, {"error": {"message": message, **details}})


def reasoning_model(answer):
    """A script that rejects `max_tokens` and a temperature, and needs a low effort or 2,000 tokens to give `answer`."""

    def script(body):
        if "max_tokens" in body:
            return api_error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in body:
            return api_error(400, "Unsupported value: 'temperature' does not support 0.", param="temperature")
        has_room = body.get("reasoning_effort") == "low" or body["max_completion_tokens"] >= 2000
        return answer if has_room else chat_reply("", "length")

    return script


def verdicts(*items):
    return json.dumps({"verdicts": items})


def faithful(number, **fields):
    """A synthetic record in which the rules find nothing."""
    context = f"Shed {number} is made of oak. It stands by the gate."
    return {"model_version": "v1", "context": context, "generation": f"Shed {number} is made of oak.", **fields}


def contradicts(body):
    """A judge that faults every `faithful` record, with quotations that check out."""
    return verdicts({"claim": "made of oak", "quotation": "by the gate", "verdict": "contradicted", "kind": "negation"})
