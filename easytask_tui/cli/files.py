"""The commands that work on the files alone."""

import shlex
from dataclasses import asdict
from typing import Annotated

import typer

from easytask_tui.cli import switching
from easytask_tui.cli.context import folder_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, print_data, tell
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.explain.phrases import counted

app = typer.Typer()


@app.command()
def init(
    context: typer.Context,
    service: Annotated[bool, typer.Option("--service", help="Also write a systemd unit for it.")] = False,
    standby: Annotated[bool, typer.Option("--standby", help="The unit runs `serve --standby`.")] = False,
) -> None:
    """Make a workspace with one commented example. Nothing that exists is overwritten."""
    from easytask_tui.definitions import scaffold

    if standby and not service:
        raise typer.BadParameter("--standby goes with --service")
    workspace = folder_of(context)
    made = scaffold.create(workspace)
    for path in made:
        tell(f"made {path}")
    if service:
        from easytask_tui.service.starting.unit import write_unit

        unit = write_unit(workspace, standby=standby)
        tell(f"The unit is {unit}, and the settings now say embed = false. To install it:")
        tell(
            f"  sudo cp {shlex.quote(str(unit))} /etc/systemd/system/ && sudo systemctl enable --now {unit.name}"
        )
    elif made:
        where = "" if Workspace.find() == workspace else f" -C {shlex.quote(str(workspace.root))}"
        tell(f"Open the console with `easytask{where}`.")
    else:
        tell(f"{workspace.root} is a workspace already.")


@app.command()
def schema() -> None:
    """Print the JSON Schema of definition files, which editors complete fields from."""
    from easytask_tui.definitions.schema import json_schema

    print_data(json_schema(), Format.JSON)


@app.command()
def check(
    context: typer.Context,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on a warning too, for CI.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Validate the files. It needs no scheduler, and writes nothing."""
    from easytask_tui.service.loading import read_files

    workspace = workspace_of(context)
    loaded, _ = read_files(workspace)
    switched: dict[str, bool] = {}
    if loaded.catalogue and workspace.has_a_store:
        documents = [job.document for job in loaded.catalogue.jobs.values()]
        switched = switching.unsaved_switches(workspace, documents)
    switching.tell_of(switched)
    ok = loaded.catalogue is not None and not (strict and loaded.problems)
    if output is Format.TABLE:
        for problem in loaded.problems:
            print(problem.labelled)
        errors = len(loaded.errors)
        found = {
            "group": loaded.groups,
            "task": loaded.tasks,
            "error": errors,
            "warning": len(loaded.problems) - errors,
        }
        print(", ".join(counted(count, noun) for noun, count in found.items()))
    else:
        problems = [asdict(problem) for problem in loaded.problems]
        counts = {"groups": loaded.groups, "tasks": loaded.tasks}
        print_data({"ok": ok, **counts, "problems": problems, "active_in_the_scheduler": switched}, output)
    if not ok:
        raise typer.Exit(Exit.FAILED)
