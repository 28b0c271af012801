"""Seeded files in every layout, written apart from the product's own writers."""

import json
import re
from itertools import count

AWKWARD = [
    *(
        "plain",
        "no",
        "10:30",
        "0111110",
        "3.10",
        "null",
        "a: b",
        "a #b",
        "// c",
        "/* d",
        "- e",
        "[f, g]",
        "{h}",
    ),
    *(
        'say "hi"',
        "it's",
        "back\\slash",
        "two\nlines",
        "ends\n",
        "\ttab",
        " edge ",
        "é😀",
        "*star",
        "&and",
        "!bang",
        "---",
    ),
    *("\x1b[31m", "a\x85\u2028", "x" * 200 + " y" * 100),
]


def some_fields(rng):
    choices = {
        "description": rng.choice(AWKWARD),
        "retry_attempts": rng.randrange(9),
        "active": rng.random() < 0.5,
        "success_exit_codes": rng.sample(range(1, 9), rng.randint(1, 3)),
        "env": {name: rng.choice(AWKWARD) for name in rng.sample("ABC", rng.randint(1, 3))},
    }
    return dict(rng.sample(sorted(choices.items()), rng.randrange(6)))


def some_task(rng, name):
    fields = {"name": name, "cmd": rng.choice(AWKWARD), **some_fields(rng)}
    return dict(rng.sample(sorted(fields.items()), len(fields)))


class Layout:
    """`text` has a group "g" and the tasks in `tasks`, by full name. Every comment in it is "note" and a number."""

    def __init__(self, rng, suffix):
        self._rng, self._notes, self._is_yaml = rng, count(), suffix == "yaml"
        members = [some_task(rng, f"m{n}") for n in range(rng.randint(1, 3))]
        singles = [some_task(rng, f"s{n}") for n in range(rng.randint(1, 2))]
        self.tasks = {f"g/{each['name']}": each for each in members} | {
            each["name"]: each for each in singles
        }
        self.line_end = rng.choice(["\n", "\n", "\r\n"])
        group = {"name": "g"}
        if rng.random() < 0.6:
            group["tasks"] = [self._wrapped(each) for each in members]
        else:
            singles = [*singles, *(each | {"task_group": "g"} for each in members)]
        tasks = [self._wrapped(each) for each in singles]
        values = rng.choice([[group, *tasks], [[*tasks, group]], [{"groups": [group], "tasks": tasks}]])
        text = ("\n---\n" if self._is_yaml else rng.choice(["\n", ",\n", "\n\n", " "])).join(
            self._block(each, "").lstrip("\n")
            if self._is_yaml and rng.random() < 0.8
            else self._flow(each, "")
            for each in values
        )
        text = self._note().lstrip() + "\n" + text + rng.choice(["\n", "\n", ""])
        self.text = rng.choice(["", "\ufeff"]) + text.replace("\n", self.line_end)

    def _wrapped(self, task):
        inner = {key: value for key, value in task.items() if key not in ("name", "cmd")}
        if not inner or self._rng.random() < 0.8:
            return task
        return {"name": task["name"], "non_mandatory_fields": inner, "cmd": task["cmd"]}

    def _note(self):
        forms = ["# note{}"] if self._is_yaml else ["# note{}", "// note{}", "/* note{} */"]
        return " " + self._rng.choice(forms).format(next(self._notes)) if self._rng.random() < 0.25 else ""

    def _gap(self, margin):
        return (
            self._note()
            + self._rng.choice(["", "", "\n", f"\n{margin}{self._note().lstrip()}"])
            + f"\n{margin}"
        )

    def _scalar(self, value):
        if self._is_yaml and isinstance(value, str) and re.fullmatch(r"(?!null)[\w.:]+", value):
            return self._rng.choice([value, f"'{value}'"])
        return json.dumps(value, ensure_ascii=not str(value).isprintable())

    def _flow(self, value, margin):
        if not isinstance(value, dict | list):
            return self._scalar(value)
        inner = margin + " " * self._rng.randint(1, 4)
        if isinstance(value, dict):
            colon = self._rng.choice([": ", " :  "])
            ends, items = (
                "{}",
                [self._scalar(key) + colon + self._flow(each, inner) for key, each in value.items()],
            )
        else:
            ends, items = "[]", [self._flow(each, inner) for each in value]
        style, last = self._rng.random(), self._rng.choice(["", "", ","])
        if style < 0.4:
            return ends[0] + ", ".join(items) + last + ends[1]
        if style < 0.5:  # commas first
            return (
                ends[0]
                + "".join(f"{', ' * bool(n)}{item}{self._gap(inner)}" for n, item in enumerate(items))
                + ends[1]
            )
        body = ",".join(self._gap(inner) + item for item in items)
        return ends[0] + body + last + self._gap(inner) + ends[1]

    def _block(self, value, margin):
        """Starts with a line break."""
        lines = ""
        for key, each in value.items() if isinstance(value, dict) else ((None, each) for each in value):
            lines += (self._gap(margin) if lines and not lines.endswith("lines") else f"\n{margin}") + (
                f"{key}:" if key else "-"
            )
            if each == "two\nlines" and key:
                lines += f" |-\n{margin}    two\n{margin}    lines"
            elif not isinstance(each, dict | list) or self._rng.random() < 0.25:
                lines += " " + self._flow(each, margin + " ")
            elif key:
                lines += self._note() + self._block(
                    each, margin + " " * self._rng.choice([0 if isinstance(each, list) else 1, 2, 4])
                )
            else:
                lines += " " + self._block(each, margin + "  ").lstrip()
        return lines
