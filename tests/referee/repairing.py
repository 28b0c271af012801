"""The operator who ends each game: lifts every order, and then does what `why` and `problems` offer."""

from collections import Counter

from tests.referee import repairable
from tests.referee.facts import FROZEN

MOST_EVENTS = 120
TRIES_OF_AN_OFFER = 3
HOURS_TO_WAIT = (1, 25, 25)


def repair(game):
    game.start()
    until = game.now
    game.look()
    _lift_orders(game)
    for hours in (*HOURS_TO_WAIT, 0):
        tried = Counter()
        while _follow_an_offer(game, until, tried) and tried.total() < MOST_EVENTS:
            pass
        if not hours or not (repairable.unfinished(game.judge, until) or _old_problems(game, until)):
            break
        game.work(f"{hours}h", approving=True)
    game.look()
    repairable.check(game.judge, until)


def _lift_orders(game):
    orders, present = game.judge.orders, game.judge.ledger.names.present
    for order in [each for each in orders.all if each.until > game.now]:
        name = present.get(f"{order.job}/{order.member}" if order.member else order.job)
        if order.kind == "hold":
            game.send("RELEASE", all=True)
        elif order.kind == "disable":
            game.send("ENABLE_TASK", name)
        elif order.kind == "bypass":
            game.send("BYPASS_TASK", name, undo=True)
        elif order.run:
            game.send("UNFREEZE_TASK", name, run_id=order.run.id)
        elif order.dates:
            game.send("UNFREEZE_TASK", name, run_date=f"{order.dates[0]:%Y%m%d}")


def _old_problems(game, until):
    ledger = game.judge.ledger
    found = []
    for problem in game.judge.problems:
        for each in problem.runs:
            run = ledger.run_of(each)
            found += [(problem, run, each)] if run else []
    return found


def _follow_an_offer(game, until, tried):
    """Says whether there was one."""
    game.finish(approving=True)
    game.look()
    judge = game.judge
    present = judge.ledger.names.present
    asked = [
        (problem.name, each, run)
        for problem, run, each in _old_problems(game, until)
        if problem.kind != "late"
    ]
    asked += [(present[run.job.name], run.id, run) for run in repairable.unfinished(judge, until)]
    for name, run_id, run in asked:
        successor = judge.ledger.successor(run)
        if run.job.name not in judge.ledger.jobs or (
            successor and not successor.is_finished and successor.state not in FROZEN
        ):
            continue
        for offer in [*_reruns_of_publishers(game, run), *game.offers(name, run_id)]:
            if _is_worth_sending(game, offer, run) and tried[repr(offer)] < TRIES_OF_AN_OFFER:
                tried[repr(offer)] += 1
                answer = game.post(offer)
                if not answer.accepted and answer.offer:
                    answer = game.post(answer.offer)
                named = judge.ledger.run_of(offer.get("run_id"))
                has_not_helped = not answer.accepted or tried[repr(offer)] > 1
                if has_not_helped and named and repairable.cannot_run(judge, named):
                    mark = {"event": "MODIFY_TASK_STATUS", "status": "SUCCESS"}
                    answer = game.post(mark | {"target": offer["target"], "run_id": offer["run_id"]})
                if answer.accepted:
                    return True
                tried[repr(offer)] = TRIES_OF_AN_OFFER
    return False


def _is_worth_sending(game, offer, run):
    if offer["event"] == "MODIFY_TASK_STATUS":
        return repairable.cannot_run(game.judge, run)
    if offer["event"] != "FORCE_RUN_TASK" or not game.driver.can_pass_time:
        return True
    # What is only waiting must get there by itself.
    return run.is_finished or run.state in FROZEN or _is_stopped(game, offer)


def _is_stopped(game, offer):
    ledger, run_id = game.judge.ledger, offer.get("run_id")
    found = ledger.runs.get(run_id) or ledger.steps.get(run_id)
    return found is None or found.state not in ("ACTIVE", "RUNNING", "RESTARTING")


def _reruns_of_publishers(game, run):
    ledger = game.judge.ledger
    for step in run.steps.values():
        if step.state == "REJECTED" and "published no" in step.reason and run.work.kind != "alone":
            sources = [run.steps[each] for each in step.task.condition.names()]
            source = next((each for each in sources if each.result and not each.result.values), sources[0])
            game.judge.excuse("missing value")
            yield {"event": "RERUN_TASK", "target": ledger.names.present[source.name], "run_id": source.id}
