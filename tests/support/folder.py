"""The folder that file triggers watch on the virtual clock. It answers their looks as a watcher would."""

import json

from easytask_tui.engine.model.attempts import Ended, Ending, Launch
from easytask_tui.runners.file_patterns import File, listing


class Folder:
    def __init__(self):
        self.files = {}  # by path, each with whether it is ready
        self.looks = {}
        self.fault = None
        self.lines = []  # what the command of an `on_output` prints; None if it fails

    def put(self, name, now, *, size=1, is_ready=True, modified=None):
        changed = int(now * 1e9)
        self.files[f"/in/{name}"] = File(size, modified or changed, changed, 0, True, 0), is_ready

    def remove(self, name):
        del self.files[f"/in/{name}"]

    def take(self, instructions):
        for each in instructions:
            if isinstance(each, Launch):
                self.looks[each.key] = each
            else:
                self.looks.pop(each.key, None)

    def answers(self, now):
        answers = [answer for look in self.looks.values() if (answer := self._answer(look, now))]
        for answer in answers:
            del self.looks[answer.key]
        return answers

    def _answer(self, look, now):
        if self.fault:
            return Ended(look.key, now, Ending.REJECTED, detail=self.fault)
        if look.lists_lines and self.lines is None:
            return Ended(look.key, now, Ending.EXITED, 2)
        if look.lists_lines:
            return Ended(look.key, now, Ending.EXITED, 0, values={"lines": "\n".join(self.lines)})
        files = {path: each for path, each in self.files.items() if look.file in (None, path)}
        if end := listing("/", files, True, look.task.wait_for.differs_from):
            told = json.loads(end["values"]["listing"]) | {"clock": now}
            return Ended(look.key, now, Ending.EXITED, 0, values={"listing": json.dumps(told)})
        return None
