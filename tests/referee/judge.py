"""Takes in each fact, keeps the ledger, and calls the five checks."""

from collections import Counter
from itertools import count, dropwhile

from tests.referee import calls, complete, current, done_once, obedient, repairable, teams
from tests.referee.excuses import EXCUSES
from tests.referee.facts import CANCELLING, FINISHED, FROZEN, LIVE, FileChange, Listing, Stop
from tests.referee.four_eyes import FourEyes
from tests.referee.inputs import read_all
from tests.referee.ledger import Attempt, Delivery, Ledger, Result, Sent
from tests.referee.lines import Lines
from tests.referee.needs import Needs, counts_as
from tests.referee.orders import Orders

READ_EARLY = ("past", "member")  # by a sensor, when its wait begins


class Judge:
    def __init__(self, limits):
        self.limits = limits  # the settings `max_parallel` and `pools`
        self.ledger = Ledger()
        self.orders, self.needs = Orders(self.ledger), Needs(self.ledger)
        self.lines = Lines(self.ledger)
        self.excused = Counter()
        self.problems, self.acknowledged = [], []
        self.shown_stale = set()
        self.successes = {}  # for "done once"
        self.four_eyes = FourEyes(self.ledger)
        self._stopped_at = None
        self._serials = count(1)

    def excuse(self, name):
        assert name in EXCUSES
        self.excused[name] += 1
        return True

    def hear(self, fact):
        ledger = self.ledger
        ledger.now = fact.at
        if isinstance(fact, Stop):
            self._stopped_at = fact.at
        elif isinstance(fact, Listing):
            self.lines.hear(fact)
        elif isinstance(fact, FileChange):
            if (old := ledger.delivery_at(fact.path, fact.at)) and old.gone_at is None:
                old.gone_at, old.was_rewritten = fact.at, fact.is_there
            is_open = any(
                fact.path in (run.file, run.first_file) and not run.is_finished
                for run in ledger.runs.values()
            )
            ledger.deliveries += [
                Delivery(fact.path, fact.at, ledger.turn, had_an_open_run=is_open)
            ] * fact.is_there
        else:
            self._hear_turn(fact)

    def look(self, look):
        """For a moment at which the scheduler has done all that it means to."""
        self.ledger.now = look.at
        self.problems = [each for each in look.problems if each.kind != "approval"]  # that names nothing bad
        self.four_eyes.look(look.problems)
        self.shown_stale = {each.id for each in look.records.values() if each.stale}
        current.check_results(self, look)
        complete.check(self)
        self.lines.check(self)
        repairable.check_downstream(self)

    def _hear_turn(self, turn):
        ledger = self.ledger
        ledger.turn += 1
        if turn.is_a_start and self._stopped_at:
            ledger.outages.append((self._stopped_at, turn.at))
        if turn.loaded is not None:
            ledger.load(turn.loaded)
            self.orders.read_definitions()
        if turn.exit and (attempt := ledger.live.pop(turn.exit.key, None)):
            attempt.exit, attempt.ended_at = turn.exit, turn.exit.at
        self._note_endings(turn)
        callers = {calls.called_in(each): each.id for each in turn.changes}
        for record in turn.opened:
            if record.run_id is None:
                ledger.open_run(record, turn.event, ledger.steps.get(callers.get(record.id)))
                self._note_backfill(ledger.runs.get(record.id), turn.event)
            else:
                ledger.open_step(record)
        teams.check(ledger, turn)
        self.four_eyes.hear(turn.event)
        sent = [each for event in self._for_each_run(turn) if (each := self._hear_event(event))]

        was_under_way = {run for run in ledger.runs.values() if run.is_under_way}
        ended = [step for change in turn.changes if (step := self._change(change, sent))]
        for step in dict.fromkeys(ended):
            self._judge_ending(step, step.run in was_under_way)
        for command in turn.started:
            if step := ledger.steps.get(command.id):
                self._start(command, step, step.run in was_under_way, _ended_after(command, turn))
        for step in ledger.steps.values():
            if "wait_for" in step.task.fields and not step.result and step.began_in == ledger.turn:
                step.early_inputs = read_all(
                    need for need in self.needs.of_step(step) if need.kind in READ_EARLY
                )
            if step.task.awaited and not step.result and not step.wait_is_over:
                step.wait_is_over = all(
                    need.may_be_met() for need in self.needs.of_step(step) if need.kind == "sensor"
                )

    def _for_each_run(self, turn):
        """An event for many runs is the same event once for each that it has changed."""
        event, ledger = turn.event, self.ledger
        if not (event and event.accepted):
            return []
        body = event.body
        is_a_rerun_of_many = body["event"] == "RERUN_TASK" and ("from" in body or "problems" in body)
        if not (body.get("all_runs") or is_a_rerun_of_many):
            return [event]
        job = ledger.split(body["target"])[0]
        changed = {ledger.run_of(each.id) for each in turn.changes} | {ledger.run_of(event.run_id)}
        if is_a_rerun_of_many:
            runs = [run for run in ledger.runs_of[job] if run in changed and _is_in_range(run, body)]
            complete.check_rerun_of_dates(self, event, runs)
            return [event._replace(run_id=run.id) for run in runs]
        is_for_all = "other run" in event.reason
        runs = (
            run
            for run in ledger.runs_of[job]
            if run.id == event.run_id or (is_for_all and not run.is_finished and run.work.kind != "alone")
        )
        runs = [run for run in runs if run in changed or "refused in" not in event.reason]
        return [event._replace(body=event.body | {"run_id": run.id}, run_id=run.id) for run in runs] or [
            event
        ]

    def _note_endings(self, turn):
        ledger, new = self.ledger, {each.id: each.run_id for each in turn.opened}
        named = turn.event and ledger.run_of(turn.event.run_id)
        ledger.ending = {named: set()} if named else {}
        for change in (each for each in turn.changes if each.state in FINISHED):
            step = ledger.steps.get(change.id)
            run = step.run if step and step.state != change.state else ledger.runs.get(new.get(change.id))
            ledger.ending.setdefault(run, set()).add(change.state)

    def _note_backfill(self, run, event):
        for body in [each.body for each in self.ledger.events] + (
            [event.body] if event and event.accepted else []
        ):
            if run and body["event"] == "BACKFILL" and self.ledger.split(body["target"])[0] == run.job.name:
                is_late = run.opened_at > run.scheduled and run.work.kind == "trigger"
                if is_late and _is_in_range(run, body):
                    run.backfill = body
        if run and event and run.backfill is event.body:
            run.forced = run.ignores_upstream = bool(event.body.get("ignore_upstream"))
            done_once.check_backfill(self, run)

    def _hear_event(self, event):
        ledger, body = self.ledger, event.body
        name = body["event"]
        if name == "ACKNOWLEDGE":
            self.acknowledged += [
                each for each in self.problems if body.get("all") or str(each.id) == body["target"]
            ]
            return None
        job, member, item = ledger.split(body["target"]) if "target" in body else (None, None, None)
        if name.startswith("REFRESH") or name == "ADHOC_TASK" or (job and job not in ledger.versions):
            return None
        run = ledger.run_of(event.run_id)
        if run and (newest := ledger.runs_for(run.job.name, run.work)[-1]).turn == ledger.turn:
            run = newest  # the answer named the record of a trigger, which has got a run now
        under_way = frozenset(each for each in ledger.runs.values() if each.is_under_way)
        sent = Sent(
            ledger.turn,
            ledger.now,
            name,
            job,
            member or None,
            item,
            body,
            run,
            event.reason,
            under_way,
        )
        ledger.events.append(sent)
        self.orders.hear(sent)
        if run and body.get("latest_definition") and "gave it the loaded" in event.reason:
            run.job = ledger.jobs[job]
            run.steps = {name: step for name, step in run.steps.items() if name in run.job.tasks}
            ledger.steps = {
                key: step
                for key, step in ledger.steps.items()
                if step.run is not run or step.member in run.steps
            }
        if run:
            self._mark_run(sent, run)
        return sent

    def _mark_run(self, sent, run):
        steps = _steps_named(sent)
        run.cancelled |= sent.name in CANCELLING
        run.file = sent.body.get("file", run.file)
        if sent.name in ("FORCE_RUN_TASK", "RERUN_TASK") or sent.body.get("status") == "ACTIVE":
            run.asked_at = sent.turn
            if sent.body.get("stale"):
                return
            for step in steps if sent.member or not run.job.is_group or "from" in sent.body else ():
                step.named_at = run.steps[step.member].named_at = sent.turn
                named = run.steps[step.member] if "every item" in sent.reason else step
                named.forced |= sent.name == "FORCE_RUN_TASK"
            run.forced |= sent.name == "FORCE_RUN_TASK" and (not sent.member or run.turn == sent.turn)
        elif sent.name == "APPROVE_TASK":
            for step in steps:
                task = self.ledger.loaded_task(step)
                is_asking = "approv" in step.reason or (step.state in FROZEN and "approval" in task.fields)
                if (sent.member or is_asking) and not step.result:
                    step.approval, step.was_approved = (step.reason, step.asked_with), True
                    step.asked_with = task.get("cmd")  # if that has changed, it asks again
        elif sent.body.get("status") == "SUCCESS" or ("status" in sent.body and not sent.member):
            for step in steps:
                for each in (step, *step.items.values()):
                    if each.result and counts_as(each) == "SUCCESS":
                        each.result.inputs, each.result.is_accepted = [], True

    def _change(self, change, sent):
        """Returns the step, if it has just ended."""
        ledger = self.ledger
        if change.id not in ledger.steps and (run := ledger.runs.get(change.id)):
            run.own_state, run.reason = change.state, change.reason
            if change.state in FINISHED | FROZEN:
                run.is_under_way = False
        step = ledger.steps.get(change.id)
        if step is None:
            return None
        if "approv" in change.reason:
            step.asked_with = ledger.loaded_task(step).get("cmd")
        before, step.state, step.reason = step.state, change.state, change.reason
        self.four_eyes.note(step)
        if (called := ledger.runs.get(calls.called_in(change))) and before not in LIVE:
            calls.start(self, step, called)
        elif step.called and step.tries and before in LIVE and change.state in FINISHED:
            calls.end(self, step)
        if change.state in LIVE:
            step.began_in = step.began_in if before in LIVE else ledger.turn
            step.run.has_begun = step.run.is_under_way = True
        if change.state not in FINISHED:
            step.result = None
            return None
        if not step.run.job.is_group:
            step.run.is_under_way = False
        is_marked = any(each.body.get("status") == change.state and _is_named(step, each) for each in sent)
        if (
            step.result
            and before == change.state
            and not (step.result.how == "items" or (is_marked and before != "SUCCESS"))
        ):
            return None
        step.result = self._result_of(step, is_marked and not before == change.state == "SUCCESS")
        step.skipped_in = ledger.turn if change.state == "SKIPPED" else step.skipped_in
        step.last_result = step.last_result if change.state == "BLOCKED" else step.result
        if change.state == "SUCCESS":
            is_shown_again = before == "SUCCESS" and step.last_success.token == step.result.token
            step.last_success, step.run.has_begun = step.last_success if is_shown_again else step.result, True
            step.run.is_under_way |= step.run.job.is_group and not step.run.is_finished
        return step

    def _result_of(self, step, is_marked):
        ledger, state, old = self.ledger, step.state, step.last_success
        tasks = (step.task, ledger.loaded_task(step))
        is_tolerated = state == "FAILED" and all(task.get("ignore_failure") for task in tasks)
        is_tolerated &= not step.reason.startswith("expired, as no one")
        token = ("tolerated" if is_tolerated and not is_marked else state, next(self._serials))
        if step.last_result and step.last_result.state == state == "SKIPPED":
            token = step.last_result.token
        commands = [each for each in step.tries if not each.command.only_waits]
        if is_marked:
            return Result(state, token, "marked", ledger.turn)
        named_at = step.run.steps[step.member].named_at
        if state == "SUCCESS" and old and step.is_a_setup and named_at <= old.turn:
            token = old.token  # it was repeated for the rerun of another
        if state == "SUCCESS" and "bypass" in step.reason:
            return Result(state, token, "bypassed", ledger.turn)
        if commands and commands[-1].exit:
            last = commands[-1]
            if (
                step.called
                and state == "SUCCESS"
                and (step.has_resumed_a_call or not (old and token is old.token))
            ):
                token = calls.token_of(step)
            return Result(state, token, "ran", ledger.turn, last.inputs, last.exit.values, last.exit.code)
        if step.items and "cmd" in tasks[1].fields:
            items = {name: each.result for name, each in step.items.items() if each.result}
            made = tuple((name, each.token) for name, each in items.items() if each.state != "SKIPPED")
            if state == "SUCCESS" and not any(each.state == "SUCCESS" for each in items.values()):
                return Result(state, token, "bypassed", ledger.turn)
            inputs = [need for each in items.values() if each.state == "SUCCESS" for need in each.inputs]
            is_a_repeat = (
                old and token is old.token and not any(it.has_resumed_a_call for it in step.items.values())
            )
            return Result(
                state,
                token if is_a_repeat else (token[0], made),
                "items" if any(each.how == "ran" for each in items.values()) or made else "not run",
                ledger.turn,
                inputs,
            )
        if state != "SUCCESS":
            wait = step.tries[-1].exit if step.tries and state == "FAILED" else None
            return Result(state, token, "not run", ledger.turn, code=wait and wait.code)
        if old and "before the rerun" in step.reason:
            return Result(state, old.token, "kept", ledger.turn)
        return Result(state, token, "passed", ledger.turn)

    def _judge_ending(self, step, was_under_way):
        if result := step.result:
            if result.how == "passed":
                needs = self.needs.of_step(step)
                has_waited = "wait_for" in step.task.fields and step.began_in < self.ledger.turn
                read_now = read_all(need for need in needs if not (has_waited and need.kind in READ_EARLY))
                result.inputs = read_now + (step.early_inputs if has_waited else [])
                obedient.check_passing(self, step, needs)
            current.check_ending(self, step)
            complete.note_a_skip(self, step)
            if result.how == "ran" and result.state == "SUCCESS" and not step.has_resumed_a_call:
                done_once.check(self, step)
        step.tries = step.tries if step.called and step.state in LIVE else []  # it may have called again
        if step.state != "BLOCKED" and (step.result or step.named_at < self.ledger.turn):
            step.forced, step.approval, step.wait_is_over = False, None, False

    def _start(self, command, step, was_under_way, unseen):
        ledger = self.ledger
        whole = step.run.steps[step.member]
        needs = self.needs.of_step(whole)
        inputs = read_all(self.needs.still_open(step, needs), unseen)
        attempt = Attempt(command, step, ledger.now, ledger.turn, inputs, step.forced or whole.forced)
        if not command.only_waits:
            obedient.check_start(self, attempt, needs, was_under_way)
            current.check_start(self, attempt)
            done_once.check_unrepeatable(self, step)
        step.attempts.append(attempt)
        step.tries.append(attempt)
        ledger.live[command.key] = attempt


def _ended_after(command, turn):
    """A scheduler that starts takes in many results in one turn, and may start a step between two of them."""
    later = dropwhile(lambda each: (each.id, each.state) != (command.id, "TRIGGER"), turn.changes)
    return {each.id for each in later if each.state in FINISHED and turn.is_a_start}


def _steps_named(sent):
    steps = [step for step in sent.run.steps.values() if sent.member in (None, step.member)]
    if sent.item is None:
        return steps
    return [step.items[sent.item] for step in steps if sent.item in step.items]


def _is_named(step, sent):
    return step.run is sent.run and sent.member in (None, step.member) and sent.item in (None, step.item)


def _is_in_range(run, body):
    return "from" not in body or body["from"] <= f"{run.date:%Y%m%d}" <= body["to"]
