"""Random workspaces. Each is small and has only a few features, so that those few really meet."""

from tests.referee.driver import schema_fields
from tests.referee.editing import find
from tests.referee.timetable import DAYS as DAY_FIELDS

RULES = [
    "all_success",
    "all_failed",
    "all_skipped",
    "all_done",
    "all_done_min_one_success",
    "one_success",
    "one_failed",
    "one_done",
    "none_failed",
    "none_skipped",
    "none_failed_min_one_success",
]
DAILY = [{"trigger_times": each} for each in ("07:00", "09:00", "09:00", "10:00", "22:00", "23:00")]
DAILY.append({"cron": "30 8 * * *"})
FREQUENT = [
    {"trigger_times": "07:00, 09:00"},
    {"trigger_times": "09:00, 23:00"},
    {"run_frequency": "07:00-09:00-60"},
    {"every": "8h"},
    {"cron": "0 7,10 * * *"},
]
TIMES = [" ${E:HH:MM}", " ${E:HH:MM}", " ${E:DDHH -1h}", " ${T:scheduled_at}"]
DAYS = [
    {"day_of_week": "1011111"},
    {"day_of_week": "0111110"},
    {"ordinal_day": "1st and 3rd day of every week"},
    {"calendar": "tuesday"},
    {"run_calendar": "all-but-tuesday"},
]
# How often each is drawn, against the others.
FEATURES = {
    "followers": 8,
    "joins": 4,
    "group dependencies": 4,
    "windows": 3,
    "sensors": 4,
    "other sensors": 1,
    "files": 3,
    "lines": 2,
    "frequent": 3,
    "by hand": 1,
    "catchup": 2,
    "overlap": 1,
    "many runs": 3,
    "self-healing": 1,
    "time in commands": 2,
    "days": 1,
    "zones": 1,
    "params": 3,
    "handlers": 2,
    "rules": 2,
    "values": 2,
    "watermarks": 2,
    "items": 3,
    "calls": 4,
    "teardowns": 2,
    "past": 3,
    "approvals": 2,
    "four eyes": 1,
    "once": 1,
    "retries": 1,
    "exit codes": 2,
    "tolerance": 2,
    "slots": 2,
    "not before": 1,
    "time limits": 1,
    "inactive": 1,
    "ids": 2,
    "teams": 1,
}
# What each needs beside it, to come into play.
GOES_WITH = {
    "windows": ("frequent", "sensors", "followers"),
    "catchup": ("frequent", "followers"),
    "overlap": ("frequent",),
    "many runs": ("frequent", "past"),
    "self-healing": ("frequent",),
    "time in commands": ("frequent", "followers"),
    "files": ("followers",),
    "lines": ("followers",),
    "slots": ("many runs", "sensors"),
    "params": ("followers", "joins"),
    "items": ("values",),
    "calls": ("items", "many runs", "params"),
    "values": ("followers",),
    "watermarks": ("many runs", "params", "items"),
    "exit codes": ("followers",),
    "teams": ("followers", "calls"),
    "once": ("followers", "items", "calls"),
    "four eyes": ("followers", "calls", "tolerance"),
}
ON_THE_CLOCK = {
    "windows",
    "teams",  # the real driver is the owner
    "four eyes",
    "once",
    "lines",
    "frequent",
    "time in commands",
    "days",
    "zones",
    "retries",
    "not before",
    "time limits",
    "other sensors",
    "slots",
}
CAN_SAY_RENAMED = "renamed_from" in schema_fields()


def draw_features(rng, weights, least, most):
    return set(rng.choices(list(weights), list(weights.values()), k=rng.randint(least, most)))


class Author:
    def __init__(self, rng, zone=None):
        """With a `zone`, the workspace is for the real clock, and nothing in it waits for a time of day."""
        self.rng = rng
        self.features = draw_features(rng, FEATURES, 2, 4)
        for feature in sorted(self.features & GOES_WITH.keys()):
            self.features |= {each for each in GOES_WITH[feature] if rng.random() < 0.6}
        self.features -= ON_THE_CLOCK if zone else set()
        self._zone = {"timezone": zone} if zone else {}
        if "zones" in self.features:
            self._zone = rng.choice([{"timezone": "Asia/Tokyo"}, {"day_starts": "12:00"}])

    def has(self, feature, chance=0.5):
        return feature in self.features and self.rng.random() < chance

    def workspace(self):
        is_linked = self.features & {
            "calls",
            "followers",
            "joins",
            "group dependencies",
            "sensors",
            "windows",
        }
        documents = []
        for name in "pqrs"[
            : self.rng.randint(2 + ("joins" in self.features), 4) if is_linked else self.rng.randint(1, 2)
        ]:
            documents.append(self.job(name, documents))
        return documents

    def job(self, name, earlier):
        rng = self.rng
        is_group = rng.random() < 0.65 or self.has("windows", 0.8)
        document = {"name": name, **self._start(earlier, is_group), **self._zone}
        if self.has("days", 0.4):
            document |= rng.choice(DAYS + [{"run_day_of_week": True}] * is_group)
        if self.has("params", 0.8):
            limited = "eu" if "calls" in self.features else {"default": "eu", "choices": ["eu", "us"]}
            document["params"] = {"region": rng.choice(["eu", limited])}
        if self.has("many runs", 0.7):
            document["max_runs"] = rng.choice([2, 2, 3])
        if self.has("self-healing"):
            document["self_healing"] = True
        if self.has("inactive", 0.15):
            document["active"] = False
        if self.has("teams", 0.9):
            document["team"] = rng.choice(["ours", "ours", "theirs"])
        if self.has("ids", 0.8):
            document["gid" if is_group else "tid"] = f"id-{name}"
        if not is_group:
            document |= self._task(name, earlier)
            return document | self._from_afar(document, document, earlier)
        document["tasks"] = []
        for member in "abcd"[: rng.choice([1, 2, 2, 3, 3, 4])]:
            document["tasks"].append(self.member(member, document, earlier))
        return document | self._of_a_group(document)

    def _start(self, earlier, is_group):
        rng = self.rng
        groups = [each["name"] for each in earlier if "tasks" in each]
        if earlier and (self.has("followers", 0.7) or self.has("joins", 0.2 + 0.7 * (len(earlier) > 1))):
            if groups and is_group and rng.random() < 0.3:
                return {"dependency": self.between_jobs(groups)}
            return {"after": self.between_jobs(_names(earlier))}
        if self.has("files", 0.3 if earlier or "calls" in self.features else 0.9):
            return {
                "on_file": rng.choice(["in/*.csv", {"file": "in/*.csv", "stable_for": "1s", "min_size": 1}])
            }
        if self.has("lines", 0.3 if earlier or "calls" in self.features else 0.9):
            return {"on_output": {"cmd": "./list", "every": "6h"}}
        if self.has("by hand") or (not earlier and self.has("calls", 0.6)):
            return {}
        fields = self.schedule()
        if self.has("catchup", 0.7):
            fields["catchup"] = rng.choice(["all", "all", "latest"])
        if self.has("overlap", 0.7):
            fields["on_overlap"] = "queue"
        # One window on another needs many days from before loading, which makes a game slow.
        if groups and is_group and self.has("windows", 0.1 if "lookback" in str(earlier) else 0.8):
            window = {"lookback": rng.choice(["24h", "24h", "16h", "30h"]), "lookback_runs": "all"}
            fields |= {"dependency": self.between_jobs(groups), **window}
        elif groups and is_group and self.has("group dependencies", 0.9):
            fields["dependency"] = self.between_jobs(groups)
            fields |= {"lookback": "12h"} if rng.random() < 0.15 else {}
        return fields

    def schedule(self):
        return dict(self.rng.choice(FREQUENT if self.has("frequent", 0.6) else DAILY))

    def between_jobs(self, names, may_handle=True):
        count = 2 if len(names) > 1 and (self.has("joins", 0.8) or self.rng.random() < 0.1) else 1
        return self._expression(list(dict.fromkeys(self.rng.sample(names, count))), may_handle)

    def _expression(self, names, may_handle=True):
        """A sensor may not: one for a failure that never comes can only give up."""
        letters = ["F", "F", "not F", "K", "T"] if may_handle else ["S"]
        parts = [
            f"{self.rng.choice(letters) if self.has('handlers', 0.35) else 'S'}:{name}" for name in names
        ]
        return (" or " if self.rng.random() < 0.2 else " and ").join(parts)

    def member(self, name, group, earlier):
        rng = self.rng
        document = {"name": name, **self._task(f"{group['name']}-{name}", earlier)}
        before = [each["name"] for each in group["tasks"] if "teardown_of" not in each]
        needed = rng.sample(before, min(len(before), rng.choice([0, 1, 1, 1, 2])))
        publishers = [each["name"] for each in group["tasks"] if each["name"] in needed and "cmd" in each]
        plain = [
            each["name"] for each in group["tasks"] if each["name"] in publishers and "for_each" not in each
        ]
        if len(before) > 1 and self.has("teardowns", 0.7):
            return {
                "name": name,
                "cmd": f"./{group['name']}-{name}",
                "teardown_of": before[0],
                "depends_on": before[-1:],
            }
        if needed and self.has("rules", 0.7):
            document |= {"depends_on": needed, "run_if": rng.choice(RULES)}
        elif plain and self.has("values", 0.3):
            document["dependency"] = f"V:{plain[0]}.{rng.choice(['rows > 1', 'rows > 1', 'exit_code > 0'])}"
        elif needed and (self.has("handlers", 0.8) or rng.random() < 0.3):
            document["dependency"] = self._expression(needed)
        elif needed:
            document["depends_on"] = needed
        needs_success = "depends_on" in document and "run_if" not in document
        if "cmd" in document and publishers and needs_success and self.has("values", 0.8):
            document["env"] = {"INPUT": f"${{V:{publishers[0]}.token}}"}
        if document.keys() & {"cmd", "call"} and self.has("items", 0.8 if plain and needs_success else 0.3):
            from_a_list = plain and needs_success and rng.random() < 0.8
            document["for_each"] = f"${{V:{plain[0]}.parts}}" if from_a_list else ["x", "y"]
            if "with" in document:
                document["with"] = {"region": "${E:EASYTASK_ITEM}"}
            document |= {"max_parallel": 1} if rng.random() < 0.3 else {}
        if self.has("days", 0.2):
            document |= rng.choice(DAYS)
        if self.has("not before", 0.4):
            document["not_before"] = rng.choice(["11:00", "23:30"])
        if self.has("inactive", 0.2):
            document["active"] = False
        if self.has("ids", 0.5):
            document["tid"] = f"id-{group['name']}-{name}"
        return self._from_afar(document, group, earlier) | document

    def _from_afar(self, task, job, earlier):
        """A value of an earlier run, or of the one task that its job follows."""
        if "cmd" in task and self.has("watermarks", 0.6):
            return {"env": {"INPUT": f"${{V:{task['name']}.token previous}}"}}
        followed = job.get("after", "").removeprefix("S:")
        source = find(earlier, followed) or {}
        if "cmd" in task and "cmd" in source and "for_each" not in source and self.has("values", 0.7):
            return {"env": {"INPUT": f"${{V:{followed}.token}}"}}
        return {}

    def _task(self, name, earlier):
        rng = self.rng
        to_call = [
            each for each in earlier[:2] if not each.keys() & {"on_file", "on_output", "after", "dependency"}
        ]
        if to_call and self.has("calls", 0.45):
            return self._call(rng.choice(to_call))
        fields = {"cmd": f"./{name}" + rng.choice(TIMES) * self.has("time in commands")}
        if earlier and self.has("sensors", 0.45):
            fields["wait_for"] = self.between_jobs(_names(earlier), may_handle=False)
        elif self.has("other sensors", 0.3):
            fields["wait_for"] = rng.choice([{"file": "feed"}, {"cmd": "./ready", "every": "1m"}])
        if self.has("approvals", 0.4):
            fields["approval"] = "Pay 10?"
        if self.has("four eyes", 0.4):
            terms = [{"by": "payments"}, {"expires": "2h"}, {"by": "payments", "expires": "2h"}]
            fields["approval"] = {"question": "Pay 10?"} | rng.choice(terms)
        if self.has("past", 0.5):
            fields["depends_on_past"] = True
        if self.has("time limits", 0.4):
            limits = {
                "max_run_time": "2h",
                "warn_after": "1h",
                "warn_under": "1m",
                "must_start_by": "+30m",
                "must_finish_by": "+4h",
            }
            fields |= [rng.choice(list(limits.items()))]
        if len({"wait_for", "approval"} & fields.keys()) == 1 and rng.random() < 0.5:
            del fields["cmd"]
            return fields
        if self.has("retries", 0.7):
            fields |= {"retry_attempts": rng.randint(1, 2), "retry_delay": rng.choice([0, "10m"])}
            fields |= rng.choice(
                [{}, {"retry_on": [1]}, {"retry_backoff": 2, "retry_delay": "10m", "retry_max_delay": "15m"}]
            )
        if self.has("exit codes", 0.7):
            fields |= rng.choice([{"skip_exit_code": 3}, {"skip_exit_code": 3}, {"success_exit_codes": [3]}])
        if self.has("tolerance", 0.4):
            fields["ignore_failure"] = True
        if self.has("once", 0.4):
            fields["repeatable"] = False
        if self.has("slots", 0.7):
            fields |= rng.choice(
                [{"pool": "db"}, {"pool": {"db": 2}}, {"priority": 1}, {"run_on_host": "far"}]
            )
        return fields

    def _call(self, job):
        fields = {"call": job["name"]}
        if "params" in job and self.rng.random() < 0.7:
            fields["with"] = {"region": "us"}
        for feature, field, value in (
            ("approvals", "approval", "Pay 10?"),
            ("past", "depends_on_past", True),
            ("tolerance", "ignore_failure", True),
            ("time limits", "max_run_time", "2h"),
        ):
            fields |= {field: value} if self.has(feature, 0.3) else {}
        return fields

    def _of_a_group(self, group):
        rng, fields = self.rng, {}
        members = [each["name"] for each in group["tasks"]]
        if self.has("slots"):
            fields["max_parallel"] = rng.randint(1, 2)
        if self.has("slots", 0.4):
            fields["pool"] = "db"
        # If it could not hold with every command working, nothing but a mark would repair the run.
        is_always_due = not group["tasks"][0].keys() & {*DAY_FIELDS, "wait_for", "skip_exit_code", "call"}
        if len(members) > 1 and is_always_due and self.has("tolerance", 0.4):
            fields["success_when"] = f"S:{members[0]} or S:{rng.choice(members[1:])}"
        if self.has("time limits", 0.3):
            fields["max_run_time"] = "3h"
        if self.has("retries", 0.2) and all("cmd" in each for each in group["tasks"]):
            fields["defaults"] = {"retry_attempts": 1}
        last = group["tasks"][-1]
        if last.keys() == {"name", "cmd", "depends_on"} and rng.random() < 0.2:
            fields["flow"] = [f"{each} >> {last['name']}" for each in last.pop("depends_on")]
        return fields


def _names(documents):
    members = [f"{each['name']}/{member['name']}" for each in documents for member in each.get("tasks", ())]
    return [each["name"] for each in documents] * 2 + members
