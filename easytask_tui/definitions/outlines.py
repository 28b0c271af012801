"""What a file has to do with other files, so that a reload can check only those that a change can affect."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from easytask_tui.config.placeholders import values_named
from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import FileOutline
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import Drafts
from easytask_tui.definitions.expression import Expression, names


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def calendar_names(drafts: Sequence[Draft], settings: Settings | None = None) -> set[str]:
    """Those that the drafts use, and the settings' defaults, in lower case."""
    holders = [*drafts, *(draft.defaults for draft in drafts if draft.defaults)]
    if settings:
        holders.append(Drafts([]).of_settings(settings.defaults))
    return {name.lower() for holder in holders for _, name in holder.calendar_names}


def outline(text: str, drafts: Sequence[Draft], has_templates: bool) -> FileOutline:
    """From a file's drafts as they were read, before ids in them have been turned into names."""
    jobs, members, defines, uses = list[str](), list[str](), set[str](), set[str]()
    for draft in drafts:
        is_member = draft.group is not None or "task_group" in draft.values
        (members if is_member else jobs).append(draft.name or "")
        defines.update(filter(None, (draft.id, draft.values.get("task_group"))))
        if not is_member:
            defines.update(draft.values.get("renamed_from", ()))
        if called := draft.values.get("call"):
            uses.add(called)
        own_tasks = "dependency" if is_member else "success_when"
        for key, value in draft.values.items():
            if key != own_tasks and isinstance(value, Expression):
                uses.update(word for name in names(value) for word in (name, name.partition("/")[0]))
    return FileOutline(
        digest(text),
        tuple(jobs),
        tuple(members),
        (*jobs, *defines),
        tuple(uses),
        tuple(calendar_names(drafts)),
        has_templates,
        not _tasks_with_values(drafts) <= set(members),
    )


def _tasks_with_values(drafts: Sequence[Draft]) -> set[str]:
    holders = (*drafts, *(draft.defaults for draft in drafts if draft.defaults))
    given = (
        each.values[key] for each in holders for key in ("env", "with", "for_each") if key in each.values
    )
    return {
        name
        for value in given
        for name, _ in values_named(str(list(value.values()) if isinstance(value, dict) else value))
    }


def affected(changes: Sequence[FileOutline], files: Mapping[str, FileOutline]) -> set[str]:
    """The files that must be checked together. `changes` has each changed file as it was and as it is."""
    used = {word for each in files.values() for word in each.uses}
    defined_in = defaultdict(list)
    for file, each in files.items():
        for word in (*each.defines, *used.intersection(each.members)):
            defined_in[word].append(file)

    def reach(
        start: Iterable[FileOutline], words_of: Callable[[FileOutline], Iterable[str]]
    ) -> dict[str, FileOutline]:
        found, seen, queue = dict[str, FileOutline](), set[str](), list(start)
        for each in queue:
            for word in set(words_of(each)) - seen:
                seen.add(word)
                fresh = {file: files[file] for file in defined_in.get(word, ()) if file not in found}
                found |= fresh
                queue += fresh.values()
        return found

    # A group may be spread over files, and whatever names it must be checked again.
    parts = [*changes, *reach(changes, lambda each: each.defines).values()]
    touched = {word for each in parts for word in (*each.defines, *each.members)}
    users = [each for each in files.values() if each.reads_other_jobs or not touched.isdisjoint(each.uses)]
    return set(reach([*parts, *users], lambda each: (*each.defines, *each.uses)))
