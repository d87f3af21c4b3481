"""A loopback server that answers as Hightouch, Census or a webhook's receiver would."""

import json
from types import SimpleNamespace

from audit_pipeline_tests.support.loopback import LoopbackServer, QuietHandler

HANG_UP = object()


class Vendor(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.requests = []
        self._answers = {}

    def answer(self, request, *answers):
        """Each is a JSON body, an HTTP status or HANG_UP. They are given in turn, and the last for good.

        A request with no query stands for any query.
        """
        self._answers[request] = list(answers)

    def next_answer(self, request):
        answers = self._answers.get(request) or self._answers.get(request.partition("?")[0], [404])
        return answers.pop(0) if len(answers) > 1 else answers[0]

    def sync(self, vendor):
        """An output's `sync`, for sync 7 of `hightouch` or `census`."""
        return {vendor: {"sync_id": 7, "api_key": "s3cret", "url": self.url, "poll": "0.01s"}}


class _Handler(QuietHandler):
    def respond(self):
        line = f"{self.command} {self.path}"
        body = self.content()
        self.server.requests.append(SimpleNamespace(line=line, headers=self.headers, body=body))
        if (answer := self.server.next_answer(line)) is not HANG_UP:
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(json.dumps("ada@example.com" if isinstance(answer, int) else answer).encode())

    do_GET = do_POST = respond
