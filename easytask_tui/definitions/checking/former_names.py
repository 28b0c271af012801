"""Checks that each name in a `renamed_from` is free, and is claimed once."""

from collections.abc import Iterator, Mapping

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft

_IF_STILL_DEFINED = (
    'Remove the old definition. To use the name again, load the rename first, and then remove "renamed_from".'
)


def former_name_problems(directory: Directory) -> Iterator[FileProblem]:
    for peers in (directory.jobs, *directory.members.values()):
        yield from _among(peers)


def _among(peers: Mapping[str, Draft]) -> Iterator[FileProblem]:
    claimed: dict[str, Draft] = {}
    for draft in peers.values():
        for former in draft.values.get("renamed_from", ()):
            says = f'{draft.title} has {quoted(former)} in its "renamed_from"'
            if former == draft.name:
                yield draft.problem(
                    "renamed_from", f"{says}, which is its own name", "Give the name that it had."
                )
            elif holder := peers.get(former):
                fault = f"{says}, but {holder.title} is still defined, at {holder.where('name')}"
                yield draft.problem("renamed_from", fault, _IF_STILL_DEFINED)
            elif (first := claimed.setdefault(former, draft)) is not draft:
                fault = f"{says}, and so has {first.title}, at {first.where('renamed_from')}"
                yield draft.problem(
                    "renamed_from", fault, "Only one can take over its history. Remove the other."
                )
