"""Making the folder where the scheduler keeps things, and keeping it private."""

from easytask_tui.definitions.workspace import Workspace, WorkspaceError
from easytask_tui.service.roles import user_name


def prepare(workspace: Workspace) -> None:
    if not workspace.is_mine:
        owner = user_name(workspace.owner)
        raise WorkspaceError(
            f"only {owner}, who owns {workspace.root}, can run its scheduler.\n"
            f"  Start it as that user, for example with `sudo -u {owner} easytask serve --detach`."
        )
    folder = workspace.state_dir
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.stat().st_uid != workspace.owner:
            raise WorkspaceError(
                f"{folder} belongs to another user.\n  Give it to the workspace's owner with chown."
            )
        folder.chmod(0o700)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise WorkspaceError(f"cannot keep the scheduler's state in {folder}: {error.strerror}") from None
