"""The local server. Only a page that has its token, and that it served itself, may use it."""

import logging
import secrets
import socket
import sqlite3
from contextlib import suppress
from typing import Any

from flask import Flask, Response, abort, request
from waitress import create_server
from werkzeug.exceptions import HTTPException

from ..errors import WsdError
from .desk import Desk, OtherModelError
from .page import live_page
from .targets import read_page_step

HOST = "127.0.0.1"
# A browser keeps unsent decisions by port, so a restart should get the same one.
PORTS = range(8642, 8742)
MAX_REQUEST = 20_000_000  # bytes; a step on 100,000 lines fits
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # the address has the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Server:
    def __init__(self, desk: Desk, port: int | None) -> None:
        listener, token = _listen(port), secrets.token_urlsafe(24)
        port = listener.getsockname()[1]
        self.address = f"http://{HOST}:{port}/?token={token}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        app = make_app(desk, token, {f"{HOST}:{port}", f"localhost:{port}"})
        self._server = create_server(app, sockets=[listener], max_request_body_size=MAX_REQUEST)

    def run(self) -> None:
        """Serve until Ctrl-C."""
        self._server.run()


def make_app(desk: Desk, token: str, hosts: set[str]) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host")
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            abort(403, "This server answers only its own page, on this computer.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the whole address that `wsd-em review` printed, with its token.")

    @app.get("/")
    def page() -> str:
        return live_page(*desk.overview())

    @app.get("/word")
    def word() -> dict[str, Any]:
        known = request.args
        return desk.show(
            known["lemma"], known.get("sample"), known.get("revision"), "entry" in known
        )

    @app.post("/step")
    def step() -> dict[str, Any]:
        body = request.get_json()
        taken = read_page_step(body)
        desk.take(taken, str(body.get("origin")))
        return desk.show(taken.word, request.args.get("sample"), None, "entry" in request.args)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(WsdError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> Response:
        """409 says that the step is refused, and 503 that the page should keep it and retry."""
        causes = error, error.__cause__
        may_pass = any(isinstance(x, OSError | sqlite3.Error | OtherModelError) for x in causes)
        return Response(str(error), 503 if may_pass else 409, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def in_plain_text(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    return app


def _listen(port: int | None) -> socket.socket:
    for number in PORTS if port is None else [port]:
        with suppress(OSError):
            return socket.create_server((HOST, number))
    raise WsdError(f"Cannot listen on port {number} of {HOST}. Name a free one with --port.")
