"""`easytask tasks` and `easytask groups`: reading definitions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from easytask_tui.cli import switching
from easytask_tui.cli.arguments import Target, naming
from easytask_tui.cli.context import place_of, reads_of
from easytask_tui.cli.output import Format, Output, print_data, print_records, tell

if TYPE_CHECKING:
    from easytask_tui.service.reading.definitions import FoundDefinitions
    from easytask_tui.service.reading.engine_reads import EngineReads


class _WithWriting(TyperGroup):
    """Adds the commands that write, on demand: building their many flags would slow every other command."""

    @property
    def _writing(self) -> list[str]:
        names = ["create", "update", "delete"]
        return [*names, "import"] if self.name == "tasks" else names

    def list_commands(self, ctx: Any) -> list[str]:
        return [*super().list_commands(ctx), *self._writing]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self._writing:
            return super().get_command(ctx, cmd_name)
        from easytask_tui.cli import definition_edits

        return definition_edits.command("task" if self.name == "tasks" else "group", cmd_name)


tasks = typer.Typer(cls=_WithWriting, help="Read and write tasks' definitions.", no_args_is_help=True)
groups = typer.Typer(cls=_WithWriting, help="Read and write groups' definitions.", no_args_is_help=True)

FromFiles = Annotated[
    bool, typer.Option("--files", help="Read the files, even if the scheduler has others loaded.")
]
Team = Annotated[str | None, typer.Option(help="Only those of this team.")]
Search = Annotated[
    str, typer.Option("-s", "--search", metavar="TEXT", help="Only those with this in their name.")
]
Active = Annotated[bool | None, typer.Option("--active/--inactive", help="Only those that are, or are not.")]


def _narrowed(records: list[dict[str, Any]], search: str, active: bool | None) -> list[dict[str, Any]]:
    return [
        each
        for each in records
        if search.casefold() in each["name"].casefold() and active in (None, each["active"])
    ]


def _reads(context: typer.Context) -> "EngineReads":
    return reads_of(context).engine


def _records(found: "FoundDefinitions") -> list[dict[str, Any]]:
    if found.files_have_errors:
        tell(
            "The files do not load (see `easytask check`), so these are the definitions that were last loaded."
        )
    return found.records


@tasks.command("list")
def list_tasks(
    context: typer.Context,
    group: Annotated[
        str | None, typer.Option("-g", "--group", "--group-id", help="Only the members of this group.")
    ] = None,
    search: Search = "",
    active: Active = None,
    team: Team = None,
    from_files: FromFiles = False,
    output: Output = Format.TABLE,
) -> None:
    """List members and single tasks."""
    found = _reads(context).tasks(from_files, group, with_conditions=output is Format.TABLE)
    records = _narrowed([each for each in _records(found) if team in (None, each["team"])], search, active)
    print_records(records, output, ["name", "tid", "active", "schedule", "dependency", "cmd"], "No tasks.")


@tasks.command("get")
def get_task(
    context: typer.Context, target: Target, from_files: FromFiles = False, output: Output = Format.TABLE
) -> None:
    """Print one task's definition."""
    print_data(_records(_reads(context).task(from_files, target))[0], output)


@tasks.command()
def export(
    context: typer.Context,
    targets: Annotated[list[str] | None, naming("[TARGET]...", "Default: all.")] = None,
    file: Annotated[Path | None, typer.Option(help="Write JSON to this new file.")] = None,
    from_files: FromFiles = False,
    to: Annotated[
        str,
        typer.Option("-o", "--output", metavar="FORM|FILE", help="json or yaml; or a new file, as --file."),
    ] = "json",
) -> None:
    """Print groups and single tasks in a form that loads again. A member comes with its whole group."""
    output = Format.__members__.get(to.upper())
    if output is Format.CSV:
        raise typer.BadParameter("definitions do not load from CSV; give json, yaml or a file")
    if file is None and output is None:  # -o names no format, so it names a file
        file = Path(to)
    documents = _records(_reads(context).documents(from_files, targets or []))
    switching.tell_of(switching.unsaved_switches(place_of(context), documents))
    if file:
        with file.open("x", encoding="utf-8") as written:
            print(json.dumps(documents, indent=2, ensure_ascii=False), file=written)
    else:
        print_data(documents, Format.YAML if output is Format.YAML else Format.JSON)


@groups.command("list")
def list_groups(
    context: typer.Context,
    team: Team = None,
    search: Search = "",
    active: Active = None,
    from_files: FromFiles = False,
    output: Output = Format.TABLE,
) -> None:
    """List groups."""
    records = _narrowed(_records(_reads(context).groups(from_files, team)), search, active)
    columns = ["name", "gid", "active", "members", "schedule", "dependency"]
    print_records(records, output, columns, "No groups.")


@groups.command("get")
def get_group(
    context: typer.Context, target: Target, from_files: FromFiles = False, output: Output = Format.TABLE
) -> None:
    """Print one group's definition, with its members."""
    print_data(_records(_reads(context).group(from_files, target))[0], output)
