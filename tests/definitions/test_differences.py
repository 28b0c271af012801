from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.differences import compare
from easytask_tui.definitions.fingerprint import fingerprint
from tests.definitions.documents import group


def test_moving_a_definition_changes_nothing(load):
    differences = compare(load(group("g", a={})).catalogue, load("", group("g", a={})).catalogue)
    assert not differences
    assert (differences.summary(), differences.details(5)) == ("nothing changed", [])


def test_members_are_listed_by_themselves_and_field_by_field(load):
    before = load(group("g", a={"env": {"X": "1", "Y": "2"}}, b={}), group("h", a={})).catalogue
    after = load(group("g", a={"env": {"X": "\x1b\x9b", "Y": "2"}}, b={}, c={}), "").catalogue
    differences = compare(before, after)
    assert (differences.added, differences.changed, differences.removed) == (["g/c"], ["g/a"], ["h"])
    assert differences.details(9)[:3] == ["g/a: changed", '- env.X: "1"', r'+ env.X: "\u001b\x9b"']


def test_a_setting_or_the_order_of_members_changes_the_group(load):
    before = load(group("g", a={}, b={})).catalogue
    assert '+ day_starts: "12:00:00"' in compare(before, load(day_starts="12:00").catalogue).details(9)
    assert compare(before, load(group("g", b={}, a={})).catalogue).changed == ["g"]


def test_a_members_calendar_changes_the_member(load, write_calendar):
    before = load(group("g", a={"calendar": "NYSE"}, b={})).catalogue
    write_calendar("NYSE", "2027-01-19")
    assert compare(before, load().catalogue).changed == ["g/a"]


def test_what_is_shown_is_bounded_and_keeps_the_difference_in_view(load):
    def tasks(word):
        return load(
            [{"name": f"t{n}", "cmd": f"{'x' * 999} {word} {'y' * 999}"} for n in range(50)]
        ).catalogue

    differences = compare(tasks("old"), tasks("new"))
    lines = differences.details(10)
    assert differences.summary() == "changed t0, t1, t2, t3, t4 and 45 more"
    assert (len(lines), "50" in lines[-1], " old " in lines[1], " new " in lines[2]) == (10, True, True, True)
    assert max(map(len, lines)) < 250


def test_the_fingerprint_follows_the_files_that_a_load_reads(tmp_path, load, write_calendar):
    def now():
        return fingerprint(Workspace(tmp_path), Settings())

    seen = [now()]
    for edit in (
        lambda: load(group("g", a={})),
        lambda: load(group("g", a={}, b={})),
        lambda: write_calendar("X", "2027-01-01"),
        lambda: (tmp_path / "easytask.toml").write_text(""),
    ):
        edit()
        seen.append(now())
    (tmp_path / "jobs/.a.json.swp").write_text("")
    assert (len(set(seen)), now()) == (5, seen[-1])
