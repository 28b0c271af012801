"""The HTTP form of the reads, for a workspace that need have no scheduler.

The client, the connection and both ends' JSON are the real ones. The reads run in threads, which saves starting
processes for each test; tests/service/api/test_read_pool.py has those.
"""

import json
import os
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from easytask_tui.service.api.read_process import ReadRequest, answer
from easytask_tui.service.reading.read import Local
from easytask_tui.service.reading.reads import open_reads
from easytask_tui.service.roles import ApiCaller, Role, user_name
from easytask_tui.service.server import VERSION_HEADER, Server, our_version


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(200, json.dumps({"time": time.time()}).encode())

    def do_POST(self):
        number, _, name = self.path.removeprefix("/").partition("/reads/")
        body, user = self.rfile.read(int(self.headers["Content-Length"])), user_name(os.geteuid())
        question = ReadRequest(name, ApiCaller(user, Role.OWNER, "console", person=user), len(body))
        workspace = self.server.workspaces[int(number)]
        with closing(Local(workspace, workspace.database)) as local:
            self._send(*answer(local, question, body), **{"Content-Encoding": "gzip"})

    def _send(self, status, body, **headers):
        self.send_response(status)
        for name, value in {VERSION_HEADER: our_version(), "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def reads_over_http():
    """Gives what to use in place of `open_reads`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as listener:
        listener.workspaces, servers = [], {}
        listener.handle_error = lambda *_: None  # a client may leave before its answer

        def opened(workspace):
            if workspace not in servers:
                url = f"http://127.0.0.1:{listener.server_port}/{len(listener.workspaces)}"
                listener.workspaces.append(workspace)
                servers[workspace] = Server(url, "token")
            return open_reads(servers[workspace])

        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield opened
        finally:
            listener.shutdown()
            for server in servers.values():
                server.close()
