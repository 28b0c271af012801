"""The operator who ends each game: lifts every order, and then does what `why` and `problems` offer."""

from collections import Counter

from tests.referee import repairable
from tests.referee.facts import FROZEN
from tests.referee.timetable import DAY, MONDAY

MOST_EVENTS_AT_ONCE = 50
TRIES_OF_AN_OFFER = 3
LONG_BEFORE_LOADING = MONDAY - 4 * DAY
HOURS_TO_WAIT = (1, 25, 25, 25, 25)


def repair(game):
    game.start()
    if game.driver.lines is None:
        game.lists("")
    until = game.now
    game.look()
    _lift_orders(game)
    for hours in (*HOURS_TO_WAIT, 0):
        tried = Counter()
        while _follow_an_offer(game, until, tried) and tried.total() < MOST_EVENTS_AT_ONCE:
            pass
        if not hours or not _questions(game, until):
            break
        game.work(f"{hours}h", approving=True)
    game.look()
    repairable.check(game.judge, until)


def _lift_orders(game):
    orders, present = game.judge.orders, game.judge.ledger.names.present
    for order in [each for each in orders.all if each.until > game.now]:
        name = present.get(f"{order.job}/{order.member}" if order.member else order.job)
        if order.kind == "hold" and order.opens > game.now:
            game.send("RELEASE", name, host=order.host, all=not (order.job or order.host))
        elif order.kind == "hold":
            game.send("RELEASE", all=True)
        elif order.kind == "disable":
            game.send("ENABLE_TASK", name)
        elif order.kind == "bypass":
            game.send("BYPASS_TASK", name, undo=True)
        elif order.run:
            game.send("UNFREEZE_TASK", name, run_id=order.run.id)
        else:
            for day in dict.fromkeys(order.dates):
                game.send("UNFREEZE_TASK", name, run_date=f"{day:%Y%m%d}")


def _questions(game, until):
    """What to ask `why` about: each with its name, its id and its run."""
    judge, ledger = game.judge, game.judge.ledger
    problems = [each for each in judge.problems if each.kind != "late"]
    found = [(problem.name, each, ledger.run_of(each)) for problem in problems for each in problem.runs]
    found += [
        (ledger.names.present[run.job.name], run.id, run) for run in repairable.unfinished(judge, until)
    ]
    found = [(name, any_id, run) for name, any_id, run in found if run and run.job.name in ledger.jobs]
    return [
        each for each in found if not (each[2].work.kind == "alone" and repairable.cannot_run(judge, each[2]))
    ]


def _follow_an_offer(game, until, tried):
    """Says whether there was one."""
    game.finish(approving=True)
    game.look()
    ledger = game.judge.ledger
    for name, any_id, run in _questions(game, until):
        successor = ledger.successor(run)
        if run.is_finished and successor and not successor.is_finished and successor.state not in FROZEN:
            continue  # that may put it right
        for offer in game.offers(name, any_id):
            named = ledger.run_of(offer.get("run_id"))
            # A force makes a new run, so the same offer comes back with another id.
            key = repr(offer | {"run_id": named and named.work} if "FORCE" in offer["event"] else offer)
            if _is_worth_sending(game, offer, run, named) and tried[key] < TRIES_OF_AN_OFFER:
                tried[key] += 1
                if _send(game, offer, named, is_a_repeat=tried[key] > 1):
                    return True
                tried[key] = TRIES_OF_AN_OFFER
    return False


def _send(game, offer, named, is_a_repeat):
    if named and "before it was loaded" in named.reason and named.date < LONG_BEFORE_LOADING:
        game.judge.excuse("long before loading")
        offer = {
            "event": "MODIFY_TASK_STATUS",
            "status": "SUCCESS",
            "run_id": named.id,
            "target": offer["target"],
        }
    answer = game.post(offer)
    if not answer.accepted and answer.offer:
        answer = game.post(answer.offer)
    if answer.unrepeated and not answer.accepted:
        answer = game.post(offer | {"repeat": list(answer.unrepeated)})
    has_not_helped = is_a_repeat or not answer.accepted
    if has_not_helped and named and repairable.cannot_run(game.judge, named):
        mark = {"event": "MODIFY_TASK_STATUS", "status": "SUCCESS"}
        answer = game.post(mark | {"target": offer["target"], "run_id": offer["run_id"]})
    return answer.accepted


def _is_worth_sending(game, offer, run, named):
    if offer["event"] == "MODIFY_TASK_STATUS":
        step = _step_in(game, offer, named)
        is_unrepeatable = step and game.judge.ledger.loaded_task(step).get("repeatable") is False
        return (is_unrepeatable and game.judge.excuse("not repeatable")) or repairable.cannot_run(
            game.judge, named or run
        )
    if offer["event"] != "FORCE_RUN_TASK" or not game.driver.can_pass_time:
        return True
    # What is only waiting must get there by itself.
    forced = _step_in(game, offer, named) or named
    is_waiting = forced is not None and forced.state in ("ACTIVE", "RUNNING", "RESTARTING")
    is_elsewhere = is_waiting and "its run began in" in forced.reason
    return run.is_finished or run.state in FROZEN or not is_waiting or is_elsewhere


def _step_in(game, offer, run):
    _, member, item = game.judge.ledger.split(offer["target"])
    step = run and run.steps.get(member)
    return step.items.get(item) if step and item is not None else step
