"""A proxy before the real server, which can fail on cue and lets OpenSearch pass for Elasticsearch.

As Elasticsearch it changes only what the two document differently: the media types, the product
header, the version and the endpoints that open and close a point in time.
"""

import json
import re
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import urllib3

DROP = "drop the connection"


@dataclass
class Request:
    method: str
    path: str
    body: bytes
    headers: dict


class Proxy:
    def __init__(self, target, product, tls=None):
        self.target, self.product, self.requests, self._cues = target, product, [], []
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def handle_one(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                answer = proxy._answer(Request(self.command, self.path, body, headers))
                if answer != DROP:
                    self.send_response(answer[0])
                    page = isinstance(answer[1], bytes)
                    self.send_header("content-type", "text/html" if page else "application/json")
                    self.send_header("x-elastic-product", proxy.product.capitalize())
                    self.end_headers()
                    self.wfile.write(answer[1] if page else json.dumps(answer[1]).encode())

            do_GET = do_POST = do_PUT = do_DELETE = handle_one  # noqa: N815

            def log_message(self, *_arguments):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.place = f"127.0.0.1:{self._http.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.place}"

    def __enter__(self):
        Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_error):
        self._http.shutdown()
        self._http.server_close()

    def on(self, pattern, act, times=1, after=0):
        """`act(forward)` answers the next matching requests, once `after` have gone by."""
        self._cues.append([pattern, act, times, after])

    def cli_url(self, index=""):
        return f"{self.product}+http://{self.place}/{index}"

    def _answer(self, request):
        self.requests.append(request)
        for cue in self._cues:
            if cue[2] and re.search(cue[0], request.path + " " + request.body.decode()):
                cue[3] -= 1
                if cue[3] < 0:
                    cue[2] -= 1
                    return cue[1](lambda: self._forward(request))
        return self._forward(request)

    def _forward(self, request):
        path, body = request.path, request.body
        pretends = self.product != self.target.address.product
        opens = pretends and "/_pit?" in path
        kinds = {x: request.headers[x] for x in ("accept", "content-type") if x in request.headers}
        if pretends and path == "/":
            return 200, {"version": {"number": "8.19.0"}, "tagline": "You Know, for Search"}
        if pretends:
            assert "point_in_time" not in path
            path = path.replace("/_pit?", "/_search/point_in_time?")
            if path == "/_pit":
                path, body = (
                    "/_search/point_in_time",
                    json.dumps({"pit_id": json.loads(body)["id"]}),
                )
        try:
            answer = self.target.request(
                request.method, path, body or None, {} if pretends else kinds
            )
        except urllib3.exceptions.HTTPError:
            return DROP
        content = answer.json()
        if opens and "pit_id" in content:
            content["id"] = content.pop("pit_id")
        return answer.status, content


def refuse(status, kind="rejected_execution_exception"):
    return lambda _forward: (
        status,
        {"error": {"type": kind, "reason": "on cue"}, "status": status},
    )


def lose_the_answer(forward):
    forward()
    return DROP


def before(action):
    def act(forward):
        action()
        return forward()

    return act
