"""Events on many targets at once: a pattern in place of a TARGET, and `--filter`.

The scheduler takes only names, so both are worked out here, against the rows of the grid. The patterns choose rows, the
filter narrows them, and the event decides whether a group or its members are sent. So
`rerun 'EOD/*' --filter state:failed` sends the names of EOD's failed members.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperGroup, TyperOption

from easytask_tui.cli.context import reads_of
from easytask_tui.cli.output import tell
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.names import Names, is_within, section_in, split_item
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.events import Verb

if TYPE_CHECKING:
    from easytask_tui.engine.model.rows import Row

_FILTER, _OPTION = "filter", "option that the filter stands for"
_WILDCARD = re.compile(r"[*?]")
_TRAILING_WORDS = {"targets": 0, "words": 1}  # for each argument, how many of its last words are not targets


class WithFilter(TyperGroup):
    """Gives `--filter` to every command that takes targets. With no TARGET, it narrows `*`."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        command: Any = super().get_command(ctx, cmd_name)
        known = {param.name: param for param in command.params} if command else {}
        argument = next((name for name in _TRAILING_WORDS if name in known), None)
        if argument is None or _FILTER in known:
            return command
        run, was_required = command.callback, known[argument].required
        known[argument].required = False
        help_text = "Only what the console's filter would show, such as 'state:failed team:ops'."
        command.params.append(TyperOption(param_decls=["--filter"], metavar="TEXT", help=help_text))

        def with_filter(**given: Any) -> Any:
            words, text = list(given[argument] or ()), given.pop(_FILTER)
            if text is not None:
                ctx.meta[_FILTER] = text
                has_no_target = len(words) == _TRAILING_WORDS[argument]
                given[argument] = ["*", *words] if has_no_target else words
            if was_required and not given[argument]:
                raise typer.BadParameter("give a TARGET, a pattern such as 'EOD/*', or --filter")
            return run(**given)

        command.callback = with_filter
        return command


def selected(
    context: typer.Context, verb: Verb, targets: Sequence[str], *, names_a_run: bool, by_name: bool = False
) -> Sequence[str]:
    """The targets, with patterns and the filter worked out against the grid."""
    # An item's name may hold any character, so none in it is a wildcard.
    patterns = [target for target in targets if _WILDCARD.search(split_item(target)[0])]
    sections = [target for target in targets if section_in(target) and target not in patterns]
    # The scheduler spells a section out, unless only some of its members are meant.
    needs_members = by_name or verb in (Verb.ENABLE_TASK, Verb.RELEASE)
    needs_the_grid = patterns or _FILTER in context.meta or (sections and needs_members)
    if not needs_the_grid:
        return targets
    reads = reads_of(context)
    rows, names = [row for row in reads.rows() if not row.is_item], reads.names()
    named = {names.resolve_with_item(target): None for target in targets if target not in patterns + sections}
    matched = {row.name for target in sections for row in rows_of_section(rows, names, target)}
    for pattern in patterns:
        literal = pattern.replace("[", "[[]")
        if not (found := [row.name for row in rows if fnmatchcase(row.name, literal)]):
            raise WorkspaceError(
                f"Nothing that is loaded matches {quoted(pattern)}, so nothing was sent.\n"
                "  A pattern is tried on full names, as in 'EOD/*'. New files need `easytask reload`."
            )
        matched.update(found)
    if _FILTER in context.meta:
        passing = _passing(context, rows, verb, names_a_run=names_a_run)
        if option_from_filter(context):  # a group that is named stands for its members
            matched.update(row.name for row in rows if row.job in named and row.job not in passing)
        matched, named = matched & passing, {name: None for name in named if name in passing}
    if verb is Verb.ENABLE_TASK:
        chosen = _to_enable(context, rows, matched)
    elif verb is Verb.RELEASE:
        chosen = [row.name for row in rows if row.held and row.name in matched]
    elif option_from_filter(context) == "stale":
        chosen = [row.job for row in rows if row.name in matched]  # one event puts a job's members in order
    elif option_from_filter(context):  # a group's own problem may be of any member, so it stands for all
        chosen = [
            row.name for row in rows if row.name in matched and not (row.is_member and row.job in matched)
        ]
    else:
        chosen = _once_each(rows, matched)
    if not (chosen or named):
        raise WorkspaceError("Nothing that this event could act on matches, so nothing was sent.")
    return list(dict.fromkeys([*named, *chosen]))


def rows_of_section(rows: Sequence["Row"], names: Names, target: str) -> list["Row"]:
    group, section = section_in(target) or ("", "")
    job = names.resolve(group)
    if not (found := [row for row in rows if row.job == job and is_within(row.section, section)]):
        known = some(dict.fromkeys(row.section for row in rows if row.job == job and row.section))
        raise WorkspaceError(f"{job} has no section {quoted(section)}; it has {known}")
    return found


def option_from_filter(context: typer.Context) -> str | None:
    """The option, "stale" or "problems", that `selected` found the filter of a rerun to stand for.

    With it, the rerun reaches every run that is stale or has a problem, and not only the current one.
    """
    return context.meta.get(_OPTION)


def _passing(context: typer.Context, rows: Sequence["Row"], verb: Verb, *, names_a_run: bool) -> set[str]:
    """The names that the filter matches. One that asks for problems never repeats a run that succeeded."""
    from easytask_tui.console.rows.query import Query
    from easytask_tui.console.rows.tree import Tree

    problems = {each.name: each for each in reads_of(context).open_problems() if each.job}
    query = Query(context.meta[_FILTER], Tree(rows), lambda row: row.name in problems)
    if query.fault or not query or query.is_unfinished:
        raise typer.BadParameter(
            query.fault or "it is empty, or has a term with no value", param_hint="--filter"
        )
    asks_for_trouble, passing = bool(query.asks_for & {"problem", "stale"}), set()
    if verb is Verb.RERUN_TASK and query.asks_for == {"stale"}:
        context.meta[_OPTION] = "stale"
    elif verb is Verb.RERUN_TASK and asks_for_trouble and not names_a_run:
        context.meta[_OPTION] = "problems"
    repeats_current_run = verb is Verb.FORCE_RUN_TASK and not names_a_run
    for row in (rows[node] for node in query.among(range(len(rows)))):
        problem = problems.get(row.name) if repeats_current_run and asks_for_trouble else None
        if problem and row.state is State.SUCCESS and not row.stale:
            which = f"--run {problem.run_id}" if problem.run_id else "--at HH:MM"
            tell(f"{row.name}: left as it is, since its problem is an earlier run's; name that with {which}")
        else:
            passing.add(row.name)
    return passing


def _members(rows: Sequence["Row"]) -> defaultdict[str, list[str]]:
    members = defaultdict(list)
    for row in rows:
        if row.is_member:
            members[row.job].append(row.name)
    return members


def _once_each(rows: Sequence["Row"], matched: set[str]) -> list[str]:
    """A group or its members, never both. The group is chosen if all of its members match, or none."""
    members, chosen = _members(rows), []
    for job in (row.name for row in rows if not row.is_member):
        matching = [name for name in members[job] if name in matched]
        if job in matched and len(matching) in (0, len(members[job])):
            chosen.append(job)
        else:
            chosen += matching
    return chosen


def _to_enable(context: typer.Context, rows: Sequence["Row"], matched: set[str]) -> list[str]:
    """A group comes with all of its members, as they cannot run without it."""
    wanted = matched | {job for job, names in _members(rows).items() if matched.issuperset(names)}
    unready = reads_of(context).engine.needing_a_hand()  # in the files, since enabling reloads from them
    chosen = []
    for row in rows:
        if row.name in wanted and unready.get(row.name):
            tell(f"{row.name}: left as it is, since it needs a hand: {unready[row.name]}")
        elif row.name in wanted and not unready.get(row.job):
            chosen.append(row.name)
    return chosen
