"""A loopback server that plays feeds and Claude from a script, and keeps the requests."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from xml.sax.saxutils import escape


def rss(*items):
    """Each item is a title, or a (title, summary, link)."""
    rows = [(item, "", "") if isinstance(item, str) else item for item in items]
    body = "".join(
        f"<item><title>{escape(title)}</title><description>{escape(text)}</description><link>{link}</link></item>"
        for title, text, link in rows
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{body}</channel></rss>'


def says(action="silent", hurts="none", multiplier=1, items=(), reason="Because."):
    return json.dumps({"reason": reason, "items": items, "action": action, "hurts": hurts, "multiplier": multiplier})


class Newsroom(ThreadingHTTPServer):
    """`pages` holds a text or a status by path. `replies` are Claude's in turn, and the last one repeats: a text,
    a status, a status with its message, seconds to stall, or changes to the message."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {"/api/v1/transactions": '{"transactions": []}'}
        self.replies, self.requests, self.asked = [says()], [], []


@contextmanager
def open_newsroom():
    with Newsroom() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(urlsplit(self.path).path, 404)
        if isinstance(page, int):
            return self.send(page, "", **({"Retry-After": 7200} if page == 429 else {}))
        etag = f'"{hash(page)}"'
        return self.send(*((304, "") if self.headers.get("If-None-Match") == etag else (200, page)), ETag=etag)

    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.requests.append((self.path, self.headers))
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, float):
            return time.sleep(reply)
        if isinstance(reply, int):
            reply = (reply, "No")
        if isinstance(reply, tuple):
            return self.send(reply[0], json.dumps({"type": "error", "error": {"type": "error", "message": reply[1]}}))
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
        message |= {"usage": {"input_tokens": 1000, "output_tokens": 100}}
        message |= {"content": [{"type": "text", "text": reply}]} if isinstance(reply, str) else reply
        return self.send(200, json.dumps(message))

    def send(self, status, text, **headers):
        body = text.encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body), "Content-Type": "application/json"}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
