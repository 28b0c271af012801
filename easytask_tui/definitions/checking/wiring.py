"""Turns `flow`, `depends_on`, `run_if` and `teardown_of` into the one condition that a member has."""

from collections.abc import Callable, Iterable, Iterator

from easytask_tui.config.validation.limits import MAX_FLOW_DEPENDENCIES
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import Graph, reachable, reversed_graph, upstream_first
from easytask_tui.definitions.expression import (
    TEARDOWN_RULE,
    USUAL_RULE,
    And,
    Expression,
    InState,
    Rule,
    names,
)


class Wiring:
    """Puts each condition in its member's `dependency`, which `NameScope` then checks."""

    def __init__(self, group: Draft, problems: list[FileProblem]) -> None:
        self._group, self._problems = group, problems
        self._from_flow: dict[Draft, list[str]] = {}
        # False if an error may have left a dependency out.
        self.is_complete = "flow" not in group.faulty and not (
            "flow" in group.values and any("section" in member.faulty for member in group.members)
        )

    def follow_flow(self, is_task: Callable[[str], bool], find: Callable[[str], Draft | None]) -> None:
        """`find` gives the member of that name, or reports that there is none."""
        sections: dict[str, list[Draft]] = {}
        for member in self._group.members:
            if section := member.value_or_default("section"):
                sections.setdefault(section, []).append(member)

        def members(written: Iterable[str]) -> Iterator[Draft]:
            for name in dict.fromkeys(written):
                if name in sections and is_task(name) and [each.name for each in sections[name]] != [name]:
                    fault = f'has {quoted(name)} in its "flow", which is both a task and a section'
                    self._report(self._group, "flow", fault, "Rename one of the two.")
                elif name in sections:
                    yield from sections[name]
                elif member := find(name):
                    yield member
                else:
                    self.is_complete = False

        room = MAX_FLOW_DEPENDENCIES
        for link in self._group.values.get("flow", ()):
            earlier = [member.name or "" for member in members(link.earlier)]
            later = list(members(link.later))
            if (room := room - len(earlier) * max(len(later), 1)) < 0:
                fault = f'has a "flow" past the limit of {MAX_FLOW_DEPENDENCIES:,} dependencies'
                self._report(self._group, "flow", fault, "Put one task between the two wide steps.")
                self._from_flow.clear()
                return
            for member in later:
                self._from_flow.setdefault(member, []).extend(filter(None, earlier))

    def set_conditions(self) -> None:
        for member in self._group.members:
            needs = [*member.values.get("depends_on", ()), *self._from_flow.get(member, ())]
            if needs and "dependency" in member.values:
                other = '"depends_on"' if "depends_on" in member.values else 'a place in its group\'s "flow"'
                self._report(member, "dependency", f'has both "dependency" and {other}', "Say it in one way.")
            elif "teardown_of" in member.values:
                self._set_teardown(member, needs)
            elif needs:
                self._set(member, member.value_or_default("run_if") or USUAL_RULE, needs)
            elif "run_if" in member.values:
                self._check_unused_rule(member)

    def _set_teardown(self, member: Draft, needs: list[str]) -> None:
        always = "A teardown runs however the tasks before it ended."
        if member.values.get("run_if", TEARDOWN_RULE) != TEARDOWN_RULE:
            self._report(
                member, "run_if", 'is a teardown, so "run_if" would be ignored', f"{always} Remove it."
            )
        condition = member.values.get("dependency")
        if condition and not _only_lists_names(condition):
            remedy = f'{always} List them in "depends_on".'
            self._report(member, "dependency", "is a teardown, so this condition would be ignored", remedy)
        self._set(member, TEARDOWN_RULE, [member.values["teardown_of"], *needs, *names(condition)])

    def _set(self, member: Draft, rule: str, needs: list[str]) -> None:
        member.values["dependency"] = Rule(rule, tuple(dict.fromkeys(needs)))
        for key in ("depends_on", "teardown_of"):
            if key in member.lines and "dependency" not in member.lines:
                member.set_place("dependency", member.place_of(key))

    def _check_unused_rule(self, member: Draft) -> None:
        if "dependency" in member.values:
            remedy = '"run_if" goes with "depends_on". Use those two, or the expression alone.'
            self._report(member, "run_if", 'has both "dependency" and "run_if"', remedy)
        # Databricks writes the usual rule on every task, the first ones included.
        elif member.values["run_if"] != USUAL_RULE and not (member.faulty or self._group.faulty):
            remedy = 'Give it "depends_on", or a place in its group\'s "flow".'
            self._report(member, "run_if", 'has "run_if", but depends on nothing', remedy)

    def _report(self, draft: Draft, key: str, fault: str, remedy: str) -> None:
        self.is_complete = False
        self._problems.append(draft.problem(key, f"{draft.title} {fault}", remedy))


def _only_lists_names(condition: Expression) -> bool:
    """`(S:a) and (S:b)` is how an expression says `depends_on`."""
    if isinstance(condition, And):
        return all(map(_only_lists_names, condition.operands))
    return isinstance(condition, InState) and condition.letter == "S"


def widen_teardowns(members: dict[str, Draft], graph: Graph) -> Graph:
    """Makes each teardown wait for all the tasks that use its setup. Returns the graph with those edges."""
    teardowns = {name for name, member in members.items() if "teardown_of" in member.values}
    if not teardowns:
        return graph
    upstream, downstream = dict(graph), reversed_graph(graph)
    for name in filter(teardowns.__contains__, upstream_first(graph)):
        setup, *needs = graph[name]
        users = reachable(downstream, [setup])
        if needs:
            work = list(reachable(upstream, needs, within=users))
        else:
            # Not what follows the teardown itself, since that would make a cycle.
            after = reachable(downstream, [name])
            work = [each for each in users if each not in teardowns and each not in after]
        upstream[name] = tuple(dict.fromkeys([setup, *needs, *work]))
        for each in upstream[name][len(graph[name]) :]:
            downstream[each].append(name)
        members[name].values |= {
            "teardown_of": setup,
            "dependency": Rule(TEARDOWN_RULE, tuple(upstream[name])),
        }
    return upstream
