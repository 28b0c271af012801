"""Where each definition is written. It needs the files to parse but not to load, so a bad value can be mended."""

from collections.abc import Iterable

from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.directory import Directory
from easytask_tui.definitions.drafts import WRAPPER, Draft, Drafts
from easytask_tui.definitions.editing.file_text import FileText, Route
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.graph import reachable, reversed_graph
from easytask_tui.definitions.names import Names
from easytask_tui.definitions.scope import Scope


class Index:
    def __init__(self, texts: Iterable[FileText]) -> None:
        drafts = Drafts([])
        self._routes: dict[int, Route] = {}
        for text in texts:
            drafts.add(text.values, Source(text.name, 1))
            self._routes |= text.routes()
        self._directory = Directory(drafts.all, (), [])
        self.drafts = {full_name(draft): draft for draft in drafts.all if draft.name is not None}
        self._names = Names((name, draft.id) for name, draft in self.drafts.items())

    def find(self, name: str) -> Draft:
        return self.drafts[self._names.resolve(name)]

    def group(self, name: str) -> Draft | None:
        return self._directory.groups.get(name) or self._directory.by_gid.get(name)

    def route_to(self, draft: Draft) -> Route:
        return self._routes[id(draft.fields)]

    def places(self, draft: Draft) -> dict[str, Route]:
        """The route to each field that it writes, even a blank one, by the field's usual name."""
        route, wrapped = self.route_to(draft), draft.fields.get(WRAPPER)
        places = {key: (*route, key) for key in draft.fields}
        places |= {key: (*route, WRAPPER, key) for key in (wrapped if isinstance(wrapped, dict) else ())}
        if "id" in places:
            places.setdefault("gid" if draft.role == "group" else "tid", places["id"])
        for key, (holder, written_key) in draft.places.items():
            if key in draft.written:
                places[key] = (
                    (*route, written_key) if holder is draft.fields else (*route, WRAPPER, written_key)
                )
        return places

    def dependents(self, task: Draft) -> list[Draft]:
        """The members of its group that depend on it, at any remove."""
        if task.group is None:
            return []
        Scope(self._directory, []).check_within_jobs()  # which turns every way of saying it into a condition
        members = self._directory.members[task.group]
        graph = {
            name: [each for each in names(member.values.get("dependency")) if each in members]
            for name, member in members.items()
        }
        return [
            members[name] for name in reachable(reversed_graph(graph), [task.name or ""]) if name != task.name
        ]


def full_name(draft: Draft) -> str:
    return f"{draft.group.name}/{draft.name}" if draft.group else draft.name or ""
