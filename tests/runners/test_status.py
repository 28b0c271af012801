from easytask_tui.runners import status
from easytask_tui.runners.files import AttemptFiles


def test_only_the_first_claim_wins(tmp_path):
    files = AttemptFiles(tmp_path, "key")
    assert status.claim(files, {"supervisor": "first"})
    assert not status.claim(files, {"supervisor": "second"})
    assert status.read(files) == {"supervisor": "first"}


def test_a_line_that_was_cut_short_spoils_no_other(tmp_path):
    files = AttemptFiles(tmp_path, "key")
    status.append(files, {"supervisor": "first"})
    with files.status.open("ab") as file:
        file.write(b'\n{"began": 1\0\0')
    status.append(files, {"began": 2})
    assert status.read(files) == {"supervisor": "first", "began": 2}
