"""Where each definition is written. It needs the files to parse but not to load, so a bad value can be fixed."""

from collections.abc import Collection

from easytask_tui.config.validation.values import is_blank
from easytask_tui.definitions.catalogue import Kind, Source
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import WRAPPER, Drafts
from easytask_tui.definitions.checking.templates import Templates
from easytask_tui.definitions.editing.file_text import FileText, Route
from easytask_tui.definitions.names import Names


class Index:
    def __init__(self, texts: Collection[FileText]) -> None:
        self.templates = Templates(lambda: ((Source(text.name, 1), text.values) for text in texts))
        drafts = Drafts([], self.templates, inherits=False)
        self._routes: dict[int, Route] = {}
        for text in texts:
            drafts.add(text.values, Source(text.name, 1))
            self._routes |= text.routes()
        self._directory = Directory(drafts.all, (), [])
        self.drafts = {draft.full_name: draft for draft in drafts.all if draft.name is not None}
        self.names = Names((name, draft.id) for name, draft in self.drafts.items())

    def find(self, name: str, preferring: Kind | None = None) -> Draft:
        """A group and a task may have the same id, as they often do in EasyTask's exports."""
        ids = {"group": self._directory.by_gid, "task": self._directory.by_tid}
        if (
            preferring
            and name in ids[preferring]
            and name not in self.drafts.keys() | self._directory.members_called.keys()
        ):
            return ids[preferring][name]
        return self.drafts[self.names.resolve(name)]

    def group(self, name: str) -> Draft | None:
        return self._directory.group_called(name)

    def anything_called(self, name: str) -> Draft | None:
        """What a name stands for where one job names another, or a member of it."""
        return self._directory.anything_called(name)

    def task_of(self, job: Draft, name: str) -> Draft | None:
        if job.role == "group":
            return self._directory.member_of(job, name)
        return job if name == job.name else None

    def route_to(self, draft: Draft) -> Route:
        return self._routes[id(draft.fields)]

    def places(self, draft: Draft) -> dict[str, Route]:
        """The route to each field that it writes, even a blank one, by the field's usual name."""
        route, wrapped = self.route_to(draft), draft.fields.get(WRAPPER)
        found = [(key, (*route, key), value) for key, value in draft.fields.items()]
        if isinstance(wrapped, dict):
            found += [(key, (*route, WRAPPER, key), value) for key, value in wrapped.items()]
        found += [(draft.id_key, place, value) for key, place, value in found if key == "id"]
        # Of two places for one field, the one that has a value wins.
        return {key: place for key, place, _ in sorted(found, key=lambda each: not is_blank(each[2]))}

    def peer_called(self, draft: Draft, name: str) -> Draft | None:
        """What a name stands for among this member's siblings, or among the groups."""
        return self._directory.member_of(draft.group, name) if draft.group else self.group(name)
