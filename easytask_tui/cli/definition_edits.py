"""The commands of `easytask tasks` and `easytask groups` that edit the files. Imported only to run one."""

import difflib
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from easytask_tui.cli import field_flags
from easytask_tui.cli.arguments import Target, label_of, naming, text_of
from easytask_tui.cli.context import workspace_of
from easytask_tui.cli.output import Format, Output, lines_of, print_records, tell
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.catalogue import Kind
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.editing.edits import Editor
from easytask_tui.definitions.editing.incoming import Incoming
from easytask_tui.service.presence import probe

File = Annotated[
    str | None,
    typer.Option(
        "-f", "--file", metavar="FILE", help="Take the fields from JSON or YAML; - is JSON on standard input."
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show how the files would change, and write nothing.")
]

app = typer.Typer(add_completion=False, rich_markup_mode=None)


def command(kind: Kind, name: str) -> Any:
    made = typer.main.get_group(app).commands[name]
    if name in ("create", "update"):
        made.params += field_flags.options(kind)
    return made


@app.command()
def create(
    context: typer.Context, file: File = None, dry_run: DryRun = False, output: Output = Format.TABLE
) -> None:
    """Add a definition to the files, from flags or from a file."""
    kind, editor = _kind(context), Editor(workspace_of(context))
    if file:
        _refuse_flags(context)
        created = Incoming(editor, label_of(file), text_of(file), kind).create().created
    else:
        fields = field_flags.fields_given(context, kind, [], {})
        if not fields.get("name"):
            raise typer.BadParameter("give --name, or --file")
        group = editor.index.group(str(fields.get("task_group") or ""))
        editor.create(kind, fields)
        created = [f"{group.name}/{fields['name']}" if group else fields["name"]]
    _finish(context, editor, dry_run, output, created=created)


@app.command()
def update(
    context: typer.Context,
    target: Annotated[
        str | None,
        naming("[TARGET]", "With one, --name renames it. Default: the name given."),
    ] = None,
    file: File = None,
    unset: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Remove a field, or env.NAME.")
    ] = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Change the fields that are given, and leave the rest of the file as it is."""
    kind, editor = _kind(context), Editor(workspace_of(context))
    if file:
        _refuse_flags(context, unset)
        incoming = Incoming(
            editor, label_of(file), text_of(file), kind, _find(editor, kind, target) if target else None
        )
        _finish(context, editor, dry_run, output, **incoming.update()._asdict())
        return
    given = field_flags.fields_given(context, kind, unset or [], {})
    named = target or given.pop("name", None)
    if not (named and given):
        raise typer.BadParameter("give a TARGET or --name, and a field to change; or give --file")
    draft = _find(editor, kind, named)
    fields = field_flags.fields_given(context, kind, unset or [], draft.written)
    updated = editor.set_all({draft.full_name: {key: fields[key] for key in given}})
    _finish(context, editor, dry_run, output, updated=updated)


@app.command()
def delete(
    context: typer.Context,
    target: Target,
    cascade: Annotated[
        bool,
        typer.Option(
            "--cascade", help="Also delete a group's tasks, and take it out of others' dependencies."
        ),
    ] = False,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Take a definition out of the files. Its history stays."""
    editor = Editor(workspace_of(context))
    deleted, updated = editor.delete(_find(editor, _kind(context), target).full_name, cascade)
    hint = "" if cascade else " --cascade takes it out of others' dependencies."
    _finish(context, editor, dry_run, output, hint, deleted=deleted, updated=updated)


@app.command("import")
def import_definitions(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="JSON or YAML; - is JSON on standard input.")],
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Also delete what FILE lacks. It lists that, and at a terminal asks."),
    ] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Do not ask.")] = False,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Create a file's groups and tasks, and make those that exist as it says. Only --prune deletes."""
    editor = Editor(workspace_of(context))
    incoming = Incoming(editor, label_of(file), text_of(file))
    deleted = incoming.delete_the_rest() if prune else []
    outcome = incoming.create_or_replace()
    if deleted:
        tell("\n  ".join([f"{label_of(file)} does not have these, so --prune removes them:", *deleted]))
        asks = not (yes or dry_run) and file != "-" and sys.stdin.isatty()
        if asks and not typer.confirm("Remove them?", err=True):
            raise WorkspaceError("Nothing was written.")
    _finish(context, editor, dry_run, output, **outcome._asdict(), deleted=deleted)


def _kind(context: typer.Context) -> Kind:
    return "group" if context.parent and context.parent.info_name == "groups" else "task"


def _find(editor: Editor, kind: Kind, target: str) -> Draft:
    draft = editor.index.find(target, preferring=kind)
    if draft.role != kind:
        raise WorkspaceError(f"{draft.full_name} is a {draft.role}; use `easytask {draft.role}s`")
    return draft


def _refuse_flags(context: typer.Context, unset: list[str] | None = None) -> None:
    if unset or field_flags.any_given(context):
        raise typer.BadParameter("give the fields either in --file or as flags")


def _finish(
    context: typer.Context,
    editor: Editor,
    dry_run: bool,
    output: Format,
    hint: str = "",
    **names: Iterable[str],
) -> None:
    files = editor.changes()
    try:
        loaded = editor.checked() if dry_run else editor.save()
    except InvalidDefinitions:
        tell(f"Nothing was written, since the result would not load.{hint}")
        raise
    for warning in loaded.problems:
        if warning.file in files:
            tell(warning.labelled)
    if dry_run and output is Format.TABLE:
        for file, (before, after) in files.items():
            lines = difflib.unified_diff(before.splitlines(), after.splitlines(), file, file, lineterm="")
            print(lines_of("\n".join(lines).expandtabs()))
        return
    records = [{"name": name, "change": change} for change, each in names.items() for name in each]
    print_records(records, output, ["name", "change"], "Nothing needed changing.")
    if files and not dry_run:
        how_to_load = " To load it: easytask reload" if probe(workspace_of(context)).is_alive else ""
        tell(f"Wrote {', '.join(files)}.{how_to_load}")
