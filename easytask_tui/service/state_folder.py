"""The folder where the scheduler keeps things: where it is, and who may read it."""

import grp
import os
import stat
from contextlib import suppress
from pathlib import Path

import psutil

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.runners.files import PRIVATE, WATCHES
from easytask_tui.service.roles import user_name

_CLAIM = "workspace.path"
# SQLite's write-ahead log needs memory that is shared through the file, and the lock needs a kernel.
_NETWORK_FILE_SYSTEMS = {
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "ceph",
    "afs",
    "lustre",
    "fuse.sshfs",
    "fuse.glusterfs",
}


def prepare(workspace: Workspace, elsewhere: str | None) -> None:
    """`elsewhere` is the `state_dir` setting. `.easytask` links to it, so no client needs the settings."""
    if not workspace.is_mine:
        owner = user_name(workspace.owner)
        raise WorkspaceError(
            f"only {owner}, who owns {workspace.root}, can run its scheduler.\n"
            f"  Start it as that user, for example with `sudo -u {owner} easytask serve --detach`."
        )
    link = workspace.state_dir
    folder = (Path(elsewhere).expanduser() if elsewhere else link).resolve()
    _refuse_a_network_disk(folder)
    try:
        if folder != link.resolve():
            _link(workspace, folder)
        elif link.is_symlink() and not folder.exists():
            raise WorkspaceError(
                f"{link} points to {folder}, which is not there, as on another machine or an unmounted disk.\n"
                "  Bring it back; or, to start with an empty history, remove the link."
            )
        elif link.is_symlink():
            _claim(workspace, folder)
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.stat().st_uid != workspace.owner:
            raise WorkspaceError(
                f"{folder} belongs to another user.\n  Give it to the workspace's owner with chown."
            )
        if not (folder / ".gitignore").exists():
            folder.chmod(0o700)
            (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise WorkspaceError(f"cannot keep the scheduler's state in {folder}: {error.strerror}") from None


def _link(workspace: Workspace, folder: Path) -> None:
    """Another scheduler may be doing the same just now."""
    link = workspace.state_dir
    if os.path.lexists(link) and link.resolve() != folder:
        raise WorkspaceError(
            f"state_dir is {folder}, and the state is in {link.resolve()}.\n"
            f"  Stop the scheduler, move that folder to {folder}, and remove {link} if it is left."
        )
    contents = set(os.listdir(folder)) if folder.exists() else set()
    if contents and not contents & {_CLAIM, workspace.lock.name}:
        raise WorkspaceError(
            f"state_dir is {folder}, which holds other files.\n  Give it a folder of its own."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _claim(workspace, folder)
    with suppress(FileExistsError):
        link.symlink_to(folder)
    if not os.path.isdir(link):
        link.unlink()
        raise WorkspaceError(
            f"the file system of {workspace.root} does not follow a link to {folder}.\n"
            "  Move the workspace to a local disk."
        )


def _claim(workspace: Workspace, folder: Path) -> None:
    """A copy of a workspace has its settings too, and must not load its definitions into this store."""
    claim = folder / _CLAIM
    if claim.exists() and (written := claim.read_bytes()):
        holder = Workspace(Path(os.fsdecode(written)))
        if holder.state_dir.resolve() == folder:  # otherwise it has moved or gone
            if holder.root.samefile(workspace.root):
                return
            raise WorkspaceError(
                f"{folder} holds the state of another workspace, {holder.root}.\n"
                f"  Give this one a state_dir of its own, and remove {workspace.state_dir} if it is there."
            )
    claim.write_bytes(os.fsencode(workspace.root))


def _refuse_a_network_disk(folder: Path) -> None:
    mounts = (mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint))
    nearest = max(reversed(list(mounts)), key=lambda mount: len(mount.mountpoint), default=None)
    if nearest and nearest.fstype in _NETWORK_FILE_SYSTEMS:
        raise WorkspaceError(
            f"{folder} is on a network file system ({nearest.fstype.upper()}), where the store would be corrupted.\n"
            '  Put the state on a local disk, with state_dir = "/var/lib/easytask/NAME" in easytask.toml.'
        )


def share(workspace: Workspace, group: str | None) -> None:
    """The folder's mode decides who has access: what is in it may be read by its group, and nothing may be written."""
    folder = workspace.state_dir.resolve()
    if group is None:
        folder.chmod(0o700)
        return
    try:
        gid = grp.getgrnam(group).gr_gid
        if (folder.stat().st_gid, stat.S_IMODE(folder.stat().st_mode)) != (gid, 0o2750):
            folder.chmod(0o700)
            os.chown(folder, -1, gid)
            folder.chmod(0o2700)  # what is made during the walk gets the group too
            for path in folder.rglob("*"):
                if not _is_private(path.relative_to(folder)):
                    _give(path, gid)
        else:
            for path in folder.iterdir():
                if not _is_private(path.relative_to(folder)):
                    _give(path, gid)
        _give(folder, gid)
    except (KeyError, PermissionError):
        raise WorkspaceError(_cannot_share(workspace, group)) from None


def why_not_shared(workspace: Workspace, group: str | None) -> str | None:
    """What would stop this process from sharing the folder, found without trying."""
    with suppress(KeyError):
        if (
            group is None
            or os.geteuid() == 0
            or grp.getgrnam(group).gr_gid in (os.getegid(), *os.getgroups())
        ):
            return None
    return _cannot_share(workspace, group)


def _cannot_share(workspace: Workspace, group: str | None) -> str:
    return (
        f"cannot share {workspace.state_dir.resolve()} with the group {group}.\n"
        f"  The group must exist, and {user_name(workspace.owner)} must be in it and have logged in since."
    )


def _is_private(within: Path) -> bool:
    return within.suffix in PRIVATE or within.parts[0] == WATCHES


def _give(path: Path, gid: int) -> None:
    modes = {stat.S_IFDIR: 0o2750, stat.S_IFREG: 0o640, stat.S_IFSOCK: 0o660}
    try:
        if mode := modes.get(stat.S_IFMT(path.lstat().st_mode)):
            os.chown(path, -1, gid)
            path.chmod(mode)
    except FileNotFoundError:
        pass  # the log was rotated meanwhile
