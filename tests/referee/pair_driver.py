"""The real driver with a standby, on PostgreSQL. Each kill is a takeover, and the killed one comes back to stand by.

Both folders show the same jobs and files, so the setting `shared_folders` is true.
"""

import atexit
import json
from functools import cache

from easytask_tui.config.workspace import Workspace
from easytask_tui.service.presence import probe
from easytask_tui.store.postgres.server import Postgres
from easytask_tui.store.reader import Reader
from tests.referee.driver import History
from tests.referee.real_driver import RealDriver
from tests.support.forking import Forked, easytask
from tests.support.postgres import Cluster


@cache
def _cluster():
    cluster = Cluster().start()
    atexit.register(cluster.close)
    return cluster


class PairDriver(RealDriver):
    def __init__(self, files, tell, rng, counts):
        super().__init__(files, tell, rng, counts)
        self._database = _cluster().new_database()
        url, settings = _cluster().url(self._database), self._workspace.settings_file
        settings.write_text(f'store = "{url}"\nshared_folders = true\n{settings.read_text()}')
        self.history = History(Reader(Postgres(url)))
        self._other, self._standby = Workspace(self._root / "second"), None
        self._other.root.mkdir()

    def _write(self, documents):
        super()._write(json.loads(json.dumps(documents).replace('"in/', f'"{self._root}/in/')))
        second = self._root / "second"
        for each in self._root.iterdir():
            if each.name not in ("second", ".easytask") and not (second / each.name).is_symlink():
                (second / each.name).symlink_to(each)

    def start(self):
        """Once a standby has joined, a start loads no files."""
        if self._loaded is None:
            return super().start()
        at = self.now
        self._spawn()
        self._finish_turn(at, expects_files=True, is_a_start=True)
        return self._documents == self._loaded or self.send({"event": "REFRESH_GRAPH"}).accepted

    def send(self, body):
        return super().send(body | {"accept_files": True} if body["event"] == "REFRESH_GRAPH" else body)

    def _serve(self, workspace):
        with (self._root / "serve.out").open("a") as output:
            return Forked(easytask, workspace.root, "serve", "--standby", stdout=output, stderr=output)

    def _spawn(self):
        self._scheduler = self._scheduler or self._serve(self._workspace)
        self._wait_for(
            lambda: probe(self._workspace).is_alive and not probe(self._workspace).standby, "a leader"
        )
        self._standby = self._serve(self._other)
        self._wait_for(lambda: probe(self._other).standby, "a standby")
        self._wait_for(self._is_answering, "the leader to answer")

    def _kill(self):
        if self._standby:
            self._standby.kill()
            self._standby.wait()
            self._standby = None
        super()._kill()

    def _replace(self):
        super()._kill()
        _cluster().sql("UPDATE easytask_lease SET expires_at = 0", self._database)  # as ten seconds would
        self._scheduler, self._workspace, self._other = self._standby, self._other, self._workspace
        self._spawn()
        self._counts["takeovers"] += 1
