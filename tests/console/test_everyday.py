"""The six everyday tasks, among 10,000 tasks at 80 by 24, by someone who has only the screen to go by."""

from datetime import date

from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task
from tests.support.waiting import eventually

MOST_KEYS = 5
NIGHTLY = {"trigger_times": "02:00"}
JOBS = [
    *(group(f"idle-{job}", **{f"t{number}": task() for number in range(100)}) for job in range(100)),
    single("fails-tonight", **NIGHTLY),
    single("failed-on-tuesday", **NIGHTLY),
    group("evening", {"trigger_times": "23:00"}, archive=task(), vacuum=after("S:archive")),
    group("feeds", NIGHTLY, receive=task()),
    group("ledger", {"dependency": "(S:feeds)"}, post=task()),
    group("weekly-totals", NIGHTLY, add=task()),
    group("payroll", pay=task(approval="Pay them?")),
]
# The row, and then each key with the words that must show it. Any other text is a date that is typed.
TASKS = {
    "repair a failure": ("fails-tonight", [("R", "R rerun"), ("y", "y rerun")]),
    "repair an earlier run": (
        "failed-on-tuesday",
        [("!", "! earlier run"), ("R", "R rerun"), ("y", "y rerun")],
    ),
    "skip a step tonight": ("evening/archive", [("B", "B skip"), ("y", "y bypass")]),
    "bring all downstream up to date": (
        "feeds/receive",
        [("R", "R rerun"), ("D", "D downstream"), ("y", "y rerun")],
    ),
    "redo last week": (
        "weekly-totals",
        [
            ("R", "R rerun"),
            ("f", "f first date"),
            "20270104",
            ("tab", "tab next"),
            "20270110",
            ("enter", "enter done"),
            ("y", "y rerun"),
        ],
    ),
    "answer an approval": ("payroll/pay", [("V", "V approve"), ("y", "y approve")]),
}


def a_week_of_nights(run):
    for day in range(4, 12):
        run.until(f"2027-01-{day:02} 02:01")
        if day == 5:
            run.exits("failed-on-tuesday", 1)
        if day == 11:
            run.exits("fails-tonight", 1)
        run.finish_all()
        if day < 11:
            run.until(f"2027-01-{day:02} 23:01")
            run.finish_all()
    run.force("payroll")


async def test_each_takes_at_most_five_keys_and_each_key_is_on_screen(staged):
    run = staged(*JOBS, at="01:00")
    a_week_of_nights(run)
    async with run.operated() as seat:
        assert seat.app.live.outline.counts.total() > 10_000
        for done, (name, steps) in enumerate(TASKS.values(), 1):
            assert sum(isinstance(step, tuple) for step in steps) <= MOST_KEYS
            seat.app.show_in_grid(name)
            await seat.press("/")
            await seat.types(name)  # the filter takes some of the footer's room
            for step in steps:
                if isinstance(step, str):
                    seat.paste(step)
                    continue
                key, hint = step
                await eventually(lambda hint=hint: hint in where_keys_are_shown(seat), hint)
                await seat.press(key)
            assert len(run.sent) == done

    assert run.live.keys() == {
        "fails-tonight",
        "failed-on-tuesday",
        "feeds/receive",
        "weekly-totals/add",
        "payroll/pay",
    }
    assert run.live["failed-on-tuesday"].run_date == date(2027, 1, 5)
    assert run.sent[2][0] is Verb.BYPASS_TASK
    before = len(run.launches)
    run.finish_all()
    run.until("2027-01-11 23:01")
    followed = [(each.full_name, each.run_date.day) for each in run.launches[before:]]
    assert sorted(followed) == [
        ("evening/vacuum", 11),
        ("ledger/post", 11),
        *(("weekly-totals/add", day) for day in range(5, 11)),
    ]


def where_keys_are_shown(seat):
    return seat.text() if seat.app.screen.is_modal else seat.lines()[-1]
