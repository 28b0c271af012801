"""What is shown instead of the grid when there are no rows."""

from rich.text import Text

from easytask_tui.console.keys import key_for
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.service.presence import SchedulerStatus

_EXAMPLE = '{"name": "hello", "every": "1m", "cmd": "echo hello"}'


def welcome(live: Live, look: Look, *, can_write: bool) -> Text:
    def steps(*pairs: tuple[str, str]) -> list[Text]:
        return [Text.assemble((f"  {command:<18}", f"bold {look.accent}"), what) for command, what in pairs]

    presence = live.presence
    if (
        not live.loaded
        or live.unreadable
        or presence is None
        or presence.status is SchedulerStatus.UNREACHABLE
    ):
        return Text()
    demo = ("easytask demo", "shows a running sample, and saves nothing")
    if live.has_no_workspace:
        title = "There is no workspace here yet."
        body = [
            Text("A workspace is a folder with job definitions in jobs/."),
            Text(),
            *steps(
                ("easytask init", "makes one here, with a commented example"),
                ("easytask -C DIR", "opens one that is elsewhere"),
                demo,
            ),
        ]
    elif not presence.is_alive:
        title = "Nothing has been loaded here yet."
        body = [
            Text("Groups and tasks appear once a scheduler has read them."),
            Text(),
            *steps(("easytask serve", "runs the scheduler"), ("easytask check", "checks the files"), demo),
        ]
    else:
        title, put = "No jobs are defined yet.", "Or put" if can_write else "Put"
        with_a_form = (
            [Text(f"Press {key_for('create')} to make one with a form."), Text()] if can_write else []
        )
        body = [
            *with_a_form,
            Text(f"{put} one in jobs/hello.json, then press {key_for('refresh')} to load it:"),
            Text(),
            Text(f"  {_EXAMPLE}", look.good),
            Text(),
            *steps(("easytask check", "checks the files"), demo),
        ]
    return Text("\n").join([Text(title, look.strong), Text(), *body])
