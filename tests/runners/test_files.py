import os
import stat

from easytask_tui.runners.files import STDOUT, AttemptFiles


def test_modes_do_not_depend_on_the_umask_and_a_shared_group_is_kept(tmp_path):
    tmp_path.chmod(0o2750)
    files = AttemptFiles(tmp_path / "logs", "2026-03-09/1.1.abc")
    umask = os.umask(0o077)
    try:
        os.close(files.open(STDOUT))
    finally:
        os.umask(umask)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (files.stdout, *files.stdout.parents[:2])]
    assert modes == [0o640, 0o2750, 0o2750]
