"""What a set of JIL files defines, once their statements are applied in order."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from easytask_tui.config.validation.limits import MAX_CALENDAR_ROWS, MAX_NESTING
from easytask_tui.config.validation.problems import FileProblem, error, with_remedy
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Source
from easytask_tui.importers.jil.attributes import OF_OTHERS
from easytask_tui.importers.jil.durations import read_durations
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.syntax import Statement, is_known, read_statements, unquoted
from easytask_tui.importers.report import Outcome

_DATE = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})(?:\s+(\d\d?):(\d\d)(?::\d\d)?)?")
_ASSIGNMENT = re.compile(r"""(?:export\s+)?([^\s=]+)\s?=\s?(?:"(.*)"|'(.*)'|(.*))""")
_CHANGED = re.compile(r"\d\d/\d\d/\d{4} \d\d:\d\d(:\d\d)?$")
_HEADING = re.compile(r"#.*|Global Name\b.*|[-_\s]*")


@dataclass
class Estate:
    jobs: dict[str, JilJob] = field(default_factory=dict)
    globals: dict[str, str] = field(default_factory=dict)
    calendars: dict[str, list[datetime]] = field(default_factory=dict)
    extended_calendars: set[str] = field(default_factory=set)
    machines: dict[str, dict[str, str]] = field(default_factory=dict)
    virtual_machines: dict[str, list[str]] = field(default_factory=dict)  # with those that each stands for
    resources: dict[str, dict[str, str]] = field(default_factory=dict)
    problems: list[FileProblem] = field(default_factory=list)  # an error is text that was not read
    _last_job: JilJob | None = None  # of the statement before this one

    def read(self, file: str, text: str) -> None:
        """JIL, or an export of calendars."""
        self._last_job = None
        for statement in read_statements(file, text, self.problems):
            self._apply(statement)

    def read_globals(self, file: str, text: str) -> None:
        """JIL, the table of `autorep -G ALL`, or NAME=value."""
        if re.search(r"^[ \t]*insert_global", text, re.IGNORECASE | re.MULTILINE):
            self.read(file, text)
            return
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if _HEADING.fullmatch(line):
                continue
            if found := _ASSIGNMENT.fullmatch(line):
                self._take_global(found[1], found[2] or found[3] or found[4] or "", Source(file, number))
            elif (changed := _CHANGED.search(line)) and (cells := line[: changed.start()].split(maxsplit=1)):
                self._take_global(cells[0], "".join(cells[1:]).strip(), Source(file, number))
            else:
                remedy = "Write NAME=value, or give what `autorep -G ALL` prints."
                self.problems.append(error(file, number, "this line is not a global", remedy))

    def read_durations(self, file: str, text: str) -> None:
        """After the jobs."""
        durations = list(read_durations(file, text))
        if not durations:
            self._note(Source(file, 1), "there is no run time in this file")
        for line, name, seconds in durations:
            job = self.jobs.get(name)
            if job is None:
                self._note(Source(file, line), f"there is no job {quoted(name)} in these files")
                continue
            if job.is_timed and job.seconds != seconds:
                self._note(
                    Source(file, line), f"{quoted(name)} is given again, with another time; this one is used"
                )
            job.seconds, job.is_timed = seconds, True

    def fill_boxes(self) -> None:
        """From the top down, so any box that is left over is inside itself or too deep."""
        inside: dict[str, list[JilJob]] = {}
        level = []
        for job in self.jobs.values():
            if (box := self.jobs.get(job["box_name"])) and box.is_box:
                inside.setdefault(box.name, []).append(job)
                continue
            level.append(job)
            if job["box_name"]:
                job.needs_hand(f"Its box, {quoted(job['box_name'])}, is not a box in these files.")
        for _ in range(MAX_NESTING):
            for box in level:
                box.children = inside.pop(box.name, [])
                for job in box.children:
                    job.box = box
            level = [job for box in level for job in box.children]
        for job in (job for jobs in inside.values() for job in jobs):
            job.needs_hand(f"Its boxes are inside each other, or more than {MAX_NESTING} deep.")

    def _apply(self, statement: Statement) -> None:
        name, values = statement.name, {key: unquoted(value) for key, value in statement.attributes}
        job_before, self._last_job = self._last_job, None
        match statement.subcommand:
            case _ if not is_known(statement):
                fault = f"{quoted(statement.subcommand)} is not a subcommand, so {quoted(name)} is not read"
                self.problems.append(error(*statement.source, fault, "A job starts with insert_job: NAME."))
                # If it was meant as an attribute, the job before it lacks all that follows.
                if job_before:
                    job_before.needs_hand(
                        f"It may go on after line {statement.source.line}, which is not read."
                    )
            case _ if not name:
                self.problems.append(
                    error(*statement.source, f"{statement.subcommand} has no name", "Add one.")
                )
            case "insert_job" | "update_job" | "override_job" | "rename_job":
                self._take_job(statement)
            case "delete_job" | "delete_box":
                if self.jobs.pop(name, None):
                    self._note(
                        statement.source,
                        f"{quoted(name)} is deleted here, so its definition above is left out",
                    )
                else:
                    self._note(
                        statement.source, f"{statement.subcommand} is passed over: an import deletes nothing"
                    )
                self._report_unread(statement, ())
            case "insert_global" if "value" not in values:
                self.problems.append(
                    error(*statement.source, f"the global {quoted(name)} has no value", "Add value:.")
                )
                self._report_unread(statement, OF_OTHERS["global"])
            case "insert_global":
                self._report_unread(statement, OF_OTHERS["global"])
                self._take_global(name, values["value"], statement.source)
            case "update_global":
                self._report_unread(statement, OF_OTHERS["global"])
                self.globals[name] = values.get("value", self.globals.get(name, ""))
            case "insert_machine" | "update_machine":
                self._report_unread(statement, OF_OTHERS["machine"])
                self.machines.setdefault(name, {}).update(values)
                if real := [unquoted(value) for key, value in statement.attributes if key == "machine"]:
                    self.virtual_machines.setdefault(name, []).extend(real)
            case "insert_resource" | "update_resource":
                self._report_unread(statement, OF_OTHERS["resource"])
                self.resources.setdefault(name, {}).update(values)
            case "calendar":
                self._note_attributes(statement, OF_OTHERS["calendar"])
                self._take_calendar(statement)
            case "extended_calendar" | "ext_calendar":
                self.extended_calendars.add(name)
            case _:
                self._note(statement.source, f"{statement.subcommand} {quoted(name)} does not carry over")

    def _note(self, source: Source, fault: str) -> None:
        self.problems.append(FileProblem("warning", *source, with_remedy(fault, "Check that this is meant.")))

    def _report_unread(self, statement: Statement, known: Collection[str]) -> None:
        self._note_attributes(statement, known)
        if statement.stray:
            text = statement.stray[0]
            fault = f"{quoted(text)} is not an attribute of {quoted(statement.name)}, and is not read"
            self.problems.append(error(statement.source.file, text.line, fault, "Write it as NAME: VALUE."))

    def _note_attributes(self, statement: Statement, known: Collection[str]) -> None:
        title = f"{statement.subcommand} {quoted(statement.name)}"
        if others := [key for key in dict(statement.attributes) if key not in known]:
            self._note(statement.source, f"{title} is read without its {', '.join(others)}")
        for key in (each for each in known if each != "machine"):
            if len({value for each, value in statement.attributes if each == key}) > 1:
                self._note(statement.source, f"{title} gives {key} more than once; the last is used")

    def _take_global(self, name: str, value: str, source: Source) -> None:
        if self.globals.get(name, value) != value:
            self._note(
                source, f"the global {quoted(name)} is given again, with another value; this one is used"
            )
        self.globals[name] = value

    def _take_job(self, statement: Statement) -> None:
        is_new = statement.name not in self.jobs
        job = self.jobs.setdefault(statement.name, JilJob(statement.name, Outcome(statement.source)))
        job.lines += statement.lines
        self._last_job = job
        place = "{}:{}".format(*statement.source)
        given: dict[str, str] = {}
        for key, value in statement.attributes:
            if key == "envvars" and key in given:
                value = f"{given[key]}, {value}"
            elif given.get(key, value) != value:
                job.remark(f"It gives {key} more than once; the last is used.")
            given[key] = value
        if statement.stray:
            text = statement.stray[0]
            job.needs_hand(f"Line {text.line}, {quoted(text)}, is not an attribute.")
        if statement.subcommand == ("insert_job" if is_new else "update_job"):
            job.attributes |= given
        elif is_new:
            job.attributes = given
            job.needs_hand(
                f"These files have its {statement.subcommand} and no insert_job, so only a part is known."
            )
        elif given != job.attributes:
            job.needs_hand(f"Another {statement.subcommand} for it, at {place}, is not applied.")

    def _take_calendar(self, statement: Statement) -> None:
        dates: list[datetime] = []
        for row in statement.stray:
            try:
                if not (found := _DATE.fullmatch(row.strip())) or len(dates) == MAX_CALENDAR_ROWS:
                    raise ValueError
                month, day, year, hour, minute = (int(each or 0) for each in found.groups())
                dates.append(datetime(year, month, day, hour, minute))  # noqa: DTZ001
                if not 1900 <= year < 3000:
                    raise ValueError
            except ValueError:
                fault = f"the calendar {quoted(statement.name)} is not read, because of {quoted(row)}"
                remedy = f"A row is MM/DD/YYYY, with an optional HH:MM. There may be {MAX_CALENDAR_ROWS:,}."
                self.problems.append(error(statement.source.file, row.line, fault, remedy))
                return
        if self.calendars.get(statement.name, dates) != dates:
            fault = f"the calendar {quoted(statement.name)} is given again, with other dates; these are used"
            self._note(statement.source, fault)
        self.calendars[statement.name] = dates
