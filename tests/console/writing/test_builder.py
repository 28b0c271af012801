import json

from tests.support.waiting import eventually
from tests.support.workspaces import counted

ETL = """\
// Kept by hand.
{"name": "etl", "tasks": [
  {"name": "fetch", "cmd": "true"},
  {"name": "audit", "cmd": "exit 1"},  // always fails
  {"name": "load", "cmd": "true"},
  {"name": "publish", "cmd": "true", "dependency": "(S:load)"},
]}
{"name": "billing", "tasks": [{"name": "invoice", "cmd": "true"}]}
{"name": "lone", "cmd": "true"}
"""


def written(place, text=ETL):
    (file := place.root / "jobs" / "etl.json").write_text(text)
    return file


async def builds(seat, name):
    seat.app.show_in_grid(name)
    await seat.press("b")
    await seat.sees(f"Dependency of {name}")


async def retypes(seat, text):
    await seat.press("ctrl+u", *text)


async def saves(seat, name):
    await seat.press("ctrl+s")
    await seat.sees("✓", f"changed {name}")


async def runs(seat, place, name):
    """How each member ended."""
    earlier = place.row(name).run_id
    seat.app.show_in_grid(name)
    await seat.press("r", "y")
    await eventually(lambda: (row := place.row(name)).run_id != earlier and row.finished_at)
    return {row.bare_name: row.state.name for row in place.read(lambda reader: reader.rows(name))}


def pointed_at(seat):
    lines = seat.lines()
    carets = next(number for number, line in enumerate(lines) if "^" in line)
    return "".join(above for above, mark in zip(lines[carets - 1], lines[carets], strict=True) if mark == "^")


async def test_a_dependency_is_built_in_each_mode_and_the_next_run_obeys_it(make_workspace, console):
    place = make_workspace()
    file = written(place)
    async with console(place.workspace, size=(80, 24)) as seat:
        assert (await runs(seat, place, "etl"))["load"] == "SUCCESS"

        await builds(seat, "etl/load")
        await seat.press(*"pub", "space")
        await seat.sees("Cycle: load → publish → load")
        await seat.press("ctrl+s")
        await seat.sees("Not saved")
        assert file.read_text() == ETL
        await seat.press("space", *"fe", "space", *"au", "space")
        await seat.sees("load starts when fetch and audit have both succeeded.")
        await saves(seat, "etl/load")
        line = '{"name": "load", "cmd": "true"'
        assert file.read_text() == ETL.replace(line, f'{line}, "dependency": "(S:fetch) and (S:audit)"')
        assert (await runs(seat, place, "etl"))["load"] == "BLOCKED"

        await builds(seat, "etl/load")
        await seat.sees("[x] audit")
        await seat.press("tab")
        for text, fault, place_of_it in [
            ("(S:fetch) adn (S:audit)", "Syntax", "adn"),
            ("(S:fetch) or (F:publish)", "Cycle", "publish"),
            ("(S:invoice)", 'Scope: "invoice" is in group "billing"', "invoice"),
            ("(S:audit) and (F:audit)", "Never holds", "auditaudit"),
        ]:
            await retypes(seat, text)
            await seat.sees(f"✗ {fault}")
            assert pointed_at(seat) == place_of_it
        await retypes(seat, "fe")
        await seat.press("tab", "tab", *"(F:a", "enter", "enter")
        await seat.sees("┃ (S:fetch) and (F:audit)")
        await seat.sees("• audit has failed")
        await saves(seat, "etl/load")
        ended = await runs(seat, place, "etl")
        assert (ended["load"], ended["publish"]) == ("SUCCESS", "SUCCESS")

        await builds(seat, "etl/load")
        await seat.sees("● advanced")
        await seat.press("shift+tab")
        await seat.sees("cannot be shown as ticks")


async def test_a_group_is_given_groups_and_a_single_task_a_reason(make_workspace, console):
    place = make_workspace()
    written(place)
    async with console(place.workspace) as seat:
        seat.app.show_in_grid("lone")
        await seat.press("b")
        await seat.sees("lone is a single task, which cannot have a dependency")
        await builds(seat, "billing")
        await seat.press("space", "right")
        await seat.sees("billing starts when etl has failed.")
        await saves(seat, "billing")
        await runs(seat, place, "etl")
        await eventually(lambda: place.state("billing/invoice") == "SUCCESS")


async def test_other_edits_on_disk_are_never_loaded_unasked(make_workspace, console):
    place = make_workspace()
    file = written(place)

    def loaded(job):
        return json.dumps(place.read(lambda reader: reader.definition(job)).document)

    async with console(place.workspace) as seat:
        written(place, ETL.replace('"lone", "cmd": "true"', '"lone", "cmd": "half-done"'))
        await builds(seat, "etl/load")
        await seat.press("space")
        await saves(seat, "etl/load")
        assert "(S:fetch)" in loaded("etl") and "half-done" not in loaded("lone")

        written(place, file.read_text().replace('"load", "cmd": "true"', '"load", "cmd": "untested"'))
        await builds(seat, "etl/load")
        await seat.press("right", "ctrl+s")
        await seat.sees("Saved in jobs/etl.json, which is not loaded yet")
        await seat.sees('+ cmd: "untested"')
        await seat.press("escape")
        assert "(F:fetch)" in file.read_text() and "untested" not in loaded("etl")


async def test_a_dependency_that_someone_changed_meanwhile_is_not_overwritten(make_workspace, console):
    place = make_workspace()
    written(place)
    async with console(place.workspace) as seat:
        await builds(seat, "etl/publish")
        file = written(place, theirs := ETL.replace("(S:load)", "(S:audit)"))
        await seat.press("right", "ctrl+s")
        await seat.sees("someone has changed this dependency")
        await seat.press("escape")
        await seat.sees("This is not saved")
        await seat.press("escape")
        assert seat.app.screen is seat.app.grid_screen and file.read_text() == theirs


async def test_what_would_not_load_is_refused_and_can_be_fixed(make_workspace, console):
    reader = {"name": "b", "cmd": "true", "dependency": "S:a", "env": {"N": "${V:a.n}"}}
    place = make_workspace({"name": "g", "tasks": [{"name": "a", "cmd": "true"}, reader]})
    async with console(place.workspace) as seat:
        await builds(seat, "g/b")
        await seat.press("space", "ctrl+s")
        await seat.sees("not upstream")
        await seat.press("space", "ctrl+s")
        await seat.sees("Nothing was changed.")


async def test_a_member_of_a_flow_keeps_what_the_flow_gives_it(make_workspace, console):
    tasks = [{"name": name, "cmd": counted(name)} for name in ("early", "extra", "late")]
    place = make_workspace({"name": "g", "flow": "early >> late", "tasks": tasks})
    async with console(place.workspace) as seat:
        await builds(seat, "g/late")
        await seat.press("space", "tab")
        await seat.sees("can have no expression")
        await seat.sees("[x] early", 'fixed by the group\'s "flow"')
        await seat.press("down", "space", "left")
        await seat.sees("late starts when early or extra has failed.")
        await saves(seat, "g/late")
        assert (await runs(seat, place, "g"))["late"] == "SKIPPED"
    (job,) = json.loads((place.root / "jobs" / "jobs.json").read_text())
    assert job["tasks"][2] == tasks[2] | {"depends_on": ["extra"], "run_if": "one_failed"}


async def test_looking_at_a_rule_as_an_expression_changes_nothing_until_it_is_edited(make_workspace, console):
    late = {"name": "late", "cmd": "true", "depends_on": ["early"], "run_if": "none_failed"}
    place = make_workspace({"name": "g", "tasks": [{"name": "early", "cmd": "true"}, late]})
    async with console(place.workspace) as seat:
        await builds(seat, "g/late")
        await seat.sees("● none_failed")
        await seat.press("tab")
        await seat.sees("No change.")
        await seat.sees("This only approximates")
        await seat.press(*" or K:early")
        await seat.sees('- "run_if"', '- "depends_on"', '+ "dependency"')


async def test_files_with_errors_are_fixed_first(make_workspace, console):
    place = make_workspace()
    written(place)
    async with console(place.workspace) as seat:
        written(place, ETL.replace('"cmd": "exit 1"', '"cmnd": "exit 1"'))
        await seat.press("b")
        await seat.sees("jobs/etl.json:4")
        await seat.sees("e, enter edit")


async def test_with_no_scheduler_it_saves_and_says_that_nothing_is_loaded(make_workspace, console):
    place = make_workspace(settings="embed = false")
    file = written(place)
    place.serve()
    place.cli("stop")
    async with console(place.workspace) as seat:
        await builds(seat, "etl/load")
        await seat.press("space", "f2")
        await seat.sees("Saved in jobs/etl.json, but no scheduler answers")
    assert "(S:fetch)" in file.read_text()
