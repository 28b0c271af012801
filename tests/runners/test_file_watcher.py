import json
import os
import signal
import subprocess
import threading
from dataclasses import replace

import pytest

from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners import file_patterns, file_watcher, processes, status
from easytask_tui.runners.account import Account
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.runner import EarlierAttempt
from tests.support.waiting import eventually, until


async def watching(host, pattern, differs_from=None, **fields):
    attempt = host.start("", wait_for=FileWait(pattern, 0, differs_from=differs_from), **fields)
    await eventually(lambda: "watch" in attempt.status or "end" in attempt.status, "the watcher to take it")
    return attempt


async def test_one_process_watches_for_all_outlives_the_scheduler_and_goes_with_its_last_watch(host):
    sensors = [await watching(host, f"{number}/feed") for number in range(3)]
    hasty = await watching(host, "never", max_run_time=0.1)
    (watcher,) = {each.status["supervisor"] for each in (*sensors, hasty)}
    assert (await hasty.ended()).how is Ending.TIMED_OUT
    host.runner.close()
    for number in range(3):
        host.write(f"{number}/feed")
    await eventually(lambda: not processes.is_alive(watcher))
    host.restart()
    for each in sensors:
        host.runner.adopt(each.launch, EarlierAttempt(may_have_run=True))
        assert (await each.ended()).exit_code == 0


@pytest.mark.usefixtures("quick_poll")
async def test_the_watches_of_a_killed_watcher_are_lost_and_the_next_gets_a_new_one(host):
    first = await watching(host, "feed")
    await first.kill("supervisor")
    assert (await first.ended()).how is Ending.LOST
    second = await watching(host, "feed")
    host.write("feed")
    assert (await second.ended()).exit_code == 0


async def test_the_file_of_a_run_is_text_in_a_sensors_pattern(host):
    host.write("a1.csv.done")
    host.write("a[1].csv.done")
    sensor = host.decide("", wait_for=FileWait("${E:EASYTASK_FILE}.done", 0))
    host.runner.launch(replace(sensor.launch, file="a[1].csv"))
    assert (await sensor.ended()).values == {"file": f"{host.root}/a[1].csv.done"}


async def test_a_watch_sees_only_what_its_user_may(host, other_user):
    host.write("private/feed")
    (host.root / "private").chmod(0o770)
    sensor = await watching(host, "private/*", run_as_user=other_user.pw_name)
    trigger = await watching(host, "private/*", "", run_as_user=other_user.pw_name)
    assert "Permission denied" in (await trigger.ended()).detail
    assert (await (await watching(host, "private/*")).ended()).exit_code == 0
    assert "end" not in sensor.status
    (host.root / "private").chmod(0o755)
    assert (await sensor.ended()).exit_code == 0


def test_folders_that_do_not_answer_hold_up_no_other(root, monkeypatch):
    answers, look = threading.Event(), file_patterns.Folders._list

    def slow(self, folder, wanted):
        if "slow" in folder:
            answers.wait()
        return look(self, folder, wanted)

    monkeypatch.setattr(file_patterns.Folders, "_list", slow)
    monkeypatch.setattr(processes, "send", lambda *_: None)
    logs, own, names = (
        str(root / "logs"),
        processes.identity_of(os.getpid()),
        [*(f"slow{n}" for n in range(40)), "quick"],
    )
    watches = [
        file_watcher.Watched(f"day/{name}", str(root), "", [(name, "feed")], 0, 0, None, None)
        for name in names
    ]
    watcher, *_ = (file_watcher._hand_over(each, logs, Account(None, {}), own) for each in watches)
    signals, send = os.pipe()
    (thread := threading.Thread(target=watcher.run, args=[signals])).start()
    try:
        (root / "quick").mkdir()
        (root / "quick/feed").touch()
        until(lambda: "end" in status.read(AttemptFiles(logs, "day/quick")))
    finally:
        answers.set()
        os.write(send, bytes([signal.SIGTERM]))
        thread.join()
        os.close(signals)
        os.close(send)


TREE = [
    "in/a.csv",
    "in/b.txt",
    "in/x/c.csv",
    "in/x/y/d.csv",
    "in/.e/f.csv",
    "in/07.csv",
    "in/{q}.csv",
    "out/a.txt",
]


async def listed(host, pattern):
    return json.loads((await (await watching(host, pattern, "")).ended()).values["listing"])


PATTERNS = [
    *("in/**/*.csv", "in/**", "**/a.*", "**/x/**/*.csv", "*/*/?.csv", "in/.e/*"),
    *(
        "in/*.{csv,txt}",
        "{in/x,out}/*",
        "{in/*.txt,out/*}",
        "in/{a,{b,x/c}}.*",
        "in/{,x/}?.csv",
        "in/{q}.csv",
    ),
    *("in/{01..12}.csv", "in/{a..b}.*", "in/0{1..9..3}.csv", "in/[^a].*", "in/[[:digit:]]*", "in/[{]q*"),
]


async def test_a_pattern_matches_the_files_that_bash_does(host):
    for name in TREE:
        host.write(name)
    (host.root / "in/x/round").symlink_to("..")
    for pattern in PATTERNS:
        script = f'for each in {pattern}; do [ -f "$each" ] && echo "$each"; done'
        shell = subprocess.run(
            ["bash", "-O", "globstar", "-c", script], cwd=host.root, capture_output=True, text=True
        )
        expected = {path for path in shell.stdout.split() if "round" not in path}  # `**` follows no link
        assert {name for name, *_ in (await listed(host, pattern))["files"]} == expected != set(), pattern


async def test_the_first_listing_says_which_files_only_the_new_syntax_matches(host):
    for name in TREE:
        host.write(name)
    newly = (await listed(host, "in/**/?.csv"))["newly_matched"]
    assert newly == ["in/a.csv", "in/x/y/d.csv"]


async def test_a_sensor_at_any_depth_waits_for_a_file_and_not_for_its_folder(host):
    (host.root / "in/a").mkdir(parents=True)
    sensor = await watching(host, "in/**")
    host.write("in/z/feed")
    assert (await sensor.ended()).values == {"file": f"{host.root}/in/z/feed"}


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("in", "is a folder"),
        ("in/", "is a folder"),
        ("{1..9999}", "more than 1,000"),
        ("[[:x:]]", "the class"),
    ],
)
async def test_a_trigger_that_could_never_fire_says_why(host, pattern, words):
    host.write("in/a.csv")
    end = await (await watching(host, pattern, "")).ended()
    assert (end.how, words in end.detail) == (Ending.REJECTED, True)


async def test_a_secret_in_a_path_is_text_and_leaves_the_disk_once_the_watcher_has_it(host):
    host.write("key", "open{se,same}")
    sensor = await watching(host, "${E:KEY}/feed", secrets={"KEY": "file:key"})
    handed = sensor.status["watch"]
    await eventually(lambda: not os.stat(handed).st_size)
    assert os.stat(handed).st_mode & 0o777 == 0o600
    host.write("open{se,same}/feed")
    assert (await sensor.ended()).exit_code == 0
