import os

import pytest

TASK = '{"name": "café", "cmd": "true"}'


def test_definitions_are_found_at_any_depth_and_in_the_other_folders(load, tmp_path):
    for path in ("jobs/x/y/deep.json", "jobs/.hidden.json", "jobs/.git/h.json", "jobs/n.txt", "more/m.JSON"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(TASK.replace("café", (tmp_path / path).stem))
    (tmp_path / "jobs/x/loop").symlink_to(tmp_path / "jobs")
    jobs = load(definitions=["more", "jobs/x"]).catalogue.jobs
    assert [job.source.file for job in jobs.values()] == ["jobs/x/y/deep.json", "more/m.JSON"]


def test_an_empty_or_missing_folder_is_an_empty_catalogue(load, tmp_path):
    assert load().catalogue.jobs == {}
    (tmp_path / "jobs").rmdir()
    assert load().catalogue.jobs == {}


def test_a_listed_folder_must_exist(load):
    (problem,) = load(definitions=["gone"]).problems
    assert '"gone", which is not a folder' in problem.message


@pytest.mark.parametrize("path", ["jobs", "jobs/a.json"])
def test_what_anyone_can_write_is_refused(load, only_error, tmp_path, path):
    load(TASK)
    (tmp_path / path).chmod(0o777)
    assert only_error().endswith(f"chmod o-w {path}")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(only_error, encoding):
    assert "not UTF-8" in only_error(TASK.encode(encoding))


def test_a_file_past_the_limit_is_not_read(only_error, tmp_path):
    (tmp_path / "jobs/big.json").touch()
    os.truncate(tmp_path / "jobs/big.json", 64 * 1024 * 1024 + 1)
    assert "limit of 64 MB" in only_error()


def test_a_pipe_is_not_waited_on(only_error, tmp_path):
    os.mkfifo(tmp_path / "jobs/pipe.json")
    assert "not an ordinary file" in only_error()


def test_a_broken_link_is_an_error(only_error, tmp_path):
    (tmp_path / "jobs/link.json").symlink_to("nowhere")
    assert "cannot be read" in only_error()
