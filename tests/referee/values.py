"""For "current": what a command is handed from earlier runs of its job, and from jobs further up."""

from tests.referee.excuses import Fault


def check_previous(judge, attempt, member, value):
    ledger, step = judge.ledger, attempt.step
    run, job = step.run, step.run.job.name
    peers = [each for each in ledger.runs_of[job] if each is not run and each.work.kind != "alone"]
    sources = {each: _publisher(each, member, step.item) for each in peers if each.params == run.params}
    tokens = (
        each.exit.values.get("token") for it in sources.values() if it for each in it.attempts if each.exit
    )
    if run.work.kind in ("alone", "called") or len(ledger.versions[job]) > 1 or value.startswith("["):
        return
    if value and value not in tokens:
        raise Fault("current", "given the previous value of other work", f"{step} got {value}")
    if any(each.work.kind != "trigger" or each.work.job != job for each in (run, *peers)):
        return
    earlier = [each for each in sources if _place_of(each) < _place_of(run) and sources[each]]
    earlier = [sources[each] for each in sorted(earlier, key=lambda each: (each.due, each.id))]
    if not attempt.is_forced and not step.tries:
        for each in (each for each in earlier if each.state == "RUNNING" and not each.forced):
            if each.run.work != run.work and each.began_in < attempt.turn and step.item is None:
                raise Fault("obedient", "started ahead of an earlier run's value", f"{step}, beside {each}")
    done = [each.result for each in earlier if each.state == "SUCCESS"]
    if all(each.how == "ran" for each in done) and value != (done[-1].values["token"] if done else ""):
        raise Fault("current", "given the wrong previous value", f"{step} got {value!r}")


def _place_of(run):
    """A force comes after the trigger that it is for, unless that is of another date."""
    is_on_its_date = run.job.timetable.date_of(run.scheduled) == run.date
    return run.due, run.scheduled if is_on_its_date else run.due


def _publisher(run, member, item):
    step = run.steps.get(member)
    return step.items.get(item) if step and item is not None and "for_each" in step.task.fields else step


def check_from_another_job(judge, attempt, name, value):
    job, member, _ = judge.ledger.split(name)
    need = judge.needs.of_run(attempt.step.run)
    runs = [choice[job].run for choice in need.choices] if need and need.is_certain else [None]
    sources = [run and run.steps.get(member) for run in runs]
    is_certain = all(each and each.state == "SUCCESS" and each.result.how == "ran" for each in sources)
    if (
        is_certain
        and not attempt.step.run.forced
        and value not in (each.result.values["token"] for each in sources)
    ):
        raise Fault("current", "given an old value", f"{attempt.step} got {value} from {name}")


def check_followed_file(judge, attempt):
    run = attempt.step.run
    source = run.root
    is_plain = run.opener and not judge.ledger.is_in_doubt(run.job.name) and not run.is_by_hand
    is_one_of_several = any(
        each.scheduled == source.scheduled and each is not source
        for each in judge.ledger.runs_of[source.job.name]
    )
    is_plain = is_plain and not is_one_of_several and "wait_for" not in attempt.step.task.fields
    if is_plain and source.file and attempt.command.file != source.file:
        raise Fault("current", "was not given the file that it follows", str(attempt.step))
