"""The top level of `easytask`: its help in groups, and the hint for a name that is not loaded."""

from typing import Any

from easytask_tui.cli.selecting import WithFilter
from easytask_tui.cli.unloaded import reload_hint
from easytask_tui.definitions.names import NoSuchName, UnknownName

# Whatever is not named here comes last.
SECTIONS = {
    "Look": ["status", "problems", "why", "logs", "history", "handover"],
    "Act": ["run", "rerun", "ack", "reload"],
    "Start": ["init", "demo", "check", "try", "simulate", "import"],
    "Keep it running": ["serve", "stop", "health", "watch", "worker", "backup", "restore", "move-store"],
}


class TopLevel(WithFilter):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        shown = {name: command for name, command in self.commands.items() if not command.hidden}
        placed = {name for names in SECTIONS.values() for name in names}
        width = max(map(len, shown))
        for title, names in (SECTIONS | {"More": [name for name in shown if name not in placed]}).items():
            room = formatter.width - width - 4
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name.ljust(width), shown[name].get_short_help_str(room))
                        for name in names
                        if name in shown
                    ]
                )

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come first, where a short terminal shows them."""
        self.format_commands(ctx, formatter)
        with formatter.section("Options"):
            formatter.write_dl([*filter(None, (each.get_help_record(ctx) for each in self.get_params(ctx)))])

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except NoSuchName as unknown:
            if hint := reload_hint(ctx, [unknown.text]):
                raise UnknownName(hint) from None
            raise
