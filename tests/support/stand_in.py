"""An HTTP server on loopback that answers as a test says, and remembers what it was asked."""
import json
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Call = namedtuple("Call", "method target headers sent")


class StandIn:
    """`answer(call)` gives a status, a JSON value and perhaps headers; or None, to hang up without a word."""

    def __init__(self, test, answer):
        self.exchanges = exchanges = []

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                if not (said := answer(Call(self.command, self.path, self.headers, sent))):
                    return
                status, value, *headers = said
                body = "" if status == 204 else json.dumps(value)
                exchanges.append({"method": self.command, "target": self.path, "sent": sent, "status": status,
                                  "body": body})
                self.send_response(status)
                for name, text in [("Content-Length", len(body)), *headers]:
                    self.send_header(name, text)
                self.end_headers()
                self.wfile.write(body.encode())

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *_: None  # A server that a test has killed hears no answer.
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        test.addCleanup(server.server_close)
        test.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def writes(self, part=""):
        return [x for x in self.exchanges if x["method"] != "GET" and part in x["target"]]
