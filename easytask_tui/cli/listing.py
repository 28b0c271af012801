"""`easytask tasks` and `easytask groups`: reading definitions."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from easytask_tui.cli.arguments import Target, naming, reader_of, workspace_of
from easytask_tui.cli.output import Format, Output, print_data, print_records, tell
from easytask_tui.config.sensitive import shown_definition
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.presence import probe

if TYPE_CHECKING:
    from easytask_tui.definitions.catalogue import Catalogue, Job, Task


class _WithWriting(TyperGroup):
    """Adds the commands that write, on demand: building their many flags would slow every other command."""

    @property
    def _writing(self) -> list[str]:
        return ["create", "update", "delete", *["import"] * (self.name == "tasks")]

    def list_commands(self, ctx: Any) -> list[str]:
        return [*super().list_commands(ctx), *self._writing]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self._writing:
            return super().get_command(ctx, cmd_name)
        from easytask_tui.cli import writing

        return writing.command("task" if self.name == "tasks" else "group", cmd_name)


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


def _catalogue_of(context: typer.Context, from_files: bool) -> "Catalogue":
    """The running scheduler's definitions. With no scheduler, those that a start would use."""
    from easytask_tui.config.validation.problems import InvalidDefinitions
    from easytask_tui.service.loading import read_files
    from easytask_tui.store.archive import loaded_catalogue, loaded_settings

    workspace = workspace_of(context)
    if from_files or not probe(workspace).is_alive:
        loaded, _ = read_files(workspace)
        if loaded.catalogue:
            return loaded.catalogue
        if from_files or not workspace.database.exists():
            raise InvalidDefinitions(loaded.problems)
        tell(
            "The files do not load (see `easytask check`), so these are the definitions that were last loaded."
        )
    reader = reader_of(context)
    return replace(loaded_catalogue(reader), not_secret=loaded_settings(reader).not_secret)


def _find(catalogue: "Catalogue", target: str) -> tuple["Job", "Task | None"]:
    name = catalogue.names().resolve(target)
    job = catalogue.jobs[name.partition("/")[0]]
    return job, next((task for task in job.tasks.values() if task.full_name == name), None)


def _task_records(job: "Job", catalogue: "Catalogue") -> dict[str, dict[str, Any]]:
    document = shown_definition(job.document, catalogue.not_secret)
    members = {each["name"]: each for each in document.get("tasks", [document])}
    in_group = {"task_group": job.name} if job.kind == "group" else {"schedule": _schedule(job)}
    return {
        task.name: {
            **document.get("defaults", {}),
            **members.get(task.name, {}),
            **shown_definition(_variables_of(task), catalogue.not_secret),
            **in_group,
            "name": task.full_name,
            "kind": "task",
            "active": task.active,
            "team": task.team,
            **task.source._asdict(),
        }
        for task in job.tasks.values()
    }


def _variables_of(task: "Task") -> dict[str, Any]:
    """With those of its group's defaults."""
    maps = {"with" if task.call else "env": task.env, "secrets": task.secrets}
    return {key: dict(found) for key, found in maps.items() if found}


def _group_record(job: "Job", catalogue: "Catalogue") -> dict[str, Any]:
    known = {"kind": "group", "active": job.active, "schedule": _schedule(job), "members": len(job.tasks)}
    return {**shown_definition(job.document, catalogue.not_secret), **known, **job.source._asdict()}


def _schedule(job: "Job") -> str | None:
    if on_file := job.document.get("on_file"):
        return f"on file {on_file['file'] if isinstance(on_file, dict) else on_file}"
    if job.listing_command:
        return f"on output of {job.listing_command.cmd}"
    if "after" in job.document:
        return f"after {job.document['after']}"
    return job.schedule.describe() if job.schedule else None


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
    from easytask_tui.definitions.expression import show

    catalogue = _catalogue_of(context, from_files)
    chosen = [_find(catalogue, group)[0]] if group else list(catalogue.jobs.values())
    records = [
        each
        for job in chosen
        for each in _task_records(job, catalogue).values()
        if team in (None, each["team"])
    ]
    records = _narrowed(records, search, active)
    if output is Format.TABLE:  # the DEPENDENCY column also shows `depends_on` and `flow`
        conditions = {task.full_name: task.condition for job in chosen for task in job.tasks.values()}
        for each in records:
            if condition := conditions[each["name"]]:
                each.setdefault("dependency", show(condition))
    print_records(records, output, ["name", "tid", "active", "schedule", "dependency", "cmd"], "No tasks.")


@tasks.command("get")
def get_task(
    context: typer.Context, target: Target, from_files: FromFiles = False, output: Output = Format.TABLE
) -> None:
    """Print one task's definition."""
    catalogue = _catalogue_of(context, from_files)
    job, task = _find(catalogue, target)
    if task is None:
        raise WorkspaceError(f"{job.name} is a group; use `easytask groups get {job.name}`")
    print_data(_task_records(job, catalogue)[task.name], output)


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
    catalogue = _catalogue_of(context, from_files)
    output = Format.__members__.get(to.upper())
    if output is Format.CSV:
        raise typer.BadParameter("definitions do not load from CSV; give json, yaml or a file")
    file = file or (None if output else Path(to))
    named = [_find(catalogue, each)[0] for each in targets or ()]
    documents = [job.document for job in dict.fromkeys(named or catalogue.jobs.values())]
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
    catalogue = _catalogue_of(context, from_files)
    jobs = (job for job in catalogue.jobs.values() if job.kind == "group" and team in (None, job.team))
    columns = ["name", "gid", "active", "members", "schedule", "dependency"]
    print_records(
        _narrowed([_group_record(job, catalogue) for job in jobs], search, active),
        output,
        columns,
        "No groups.",
    )


@groups.command("get")
def get_group(
    context: typer.Context, target: Target, from_files: FromFiles = False, output: Output = Format.TABLE
) -> None:
    """Print one group's definition, with its members."""
    catalogue = _catalogue_of(context, from_files)
    job, task = _find(catalogue, target)
    if task:
        raise WorkspaceError(f"{task.full_name} is a task; use `easytask tasks get {task.full_name}`")
    print_data(_group_record(job, catalogue), output)
