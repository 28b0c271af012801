"""A long search: `python -m tests.referee --seeds 20000 --from 1000 --jobs 2`."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from tests.referee.excuses import EXCUSES
from tests.referee.game import Game, print_fact
from tests.referee.pair_driver import PairDriver
from tests.referee.real_driver import RealDriver
from tests.referee.search import collect_less_often, play_seeds, shrink

SEEDS_AT_ONCE = 25


def print_log(failure):
    try:
        with Game(*failure.documents, log=print_fact) as game:
            for move in failure.moves:
                print(move)
                move.make(game)
            print("The operator repairs.")
    except Exception as error:
        print(repr(error))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.referee", description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000, help="how many games to play")
    parser.add_argument("--from", type=int, default=0, dest="first", help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes play")
    parser.add_argument("--examples", type=int, default=1, help="how many failures of each kind to shrink")
    parser.add_argument("--kind", default="", help="shrink only the kinds that have these words")
    parser.add_argument("--log", action="store_true", help="also print all that happens in each example")
    for flag, driver, meaning in (
        ("--real", RealDriver, "use real processes and SIGKILL; nothing is shrunk"),
        ("--pair", PairDriver, "the same, with a standby that takes over"),
    ):
        parser.add_argument(flag, dest="real", action="store_const", const=driver, help=meaning)
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.seeds)
    batches = [seeds[start : start + SEEDS_AT_ONCE] for start in range(0, len(seeds), SEEDS_AT_ONCE)]
    by_kind, counts, took = {}, Counter(), 0
    with ProcessPoolExecutor(options.jobs, get_context("spawn"), collect_less_often) as pool:
        for failures, used, seconds in (pool.map if options.jobs > 1 else map)(
            partial(play_seeds, real=options.real), batches
        ):
            counts, took = counts + used, took + seconds
            for seed, failure in failures:
                by_kind.setdefault(failure.kind, {})[seed] = failure

    for kind, failures in sorted(by_kind.items()):
        print(f"\n{len(failures)} of {kind}: seeds {', '.join(map(str, list(failures)[:8]))}", flush=True)
        shortest = sorted(failures.items(), key=lambda each: len(each[1].moves))
        for seed, failure in shortest[: options.examples] if options.kind in kind else ():
            small = failure if options.real else shrink(failure)
            print(f"\n# seed {seed}\n{small.as_a_test()}", flush=True)
            if options.log:
                print_log(small)
    failed = sum(map(len, by_kind.values()))
    print("\nGames that used each excuse:", ", ".join(f"{name} {counts[name]}" for name in EXCUSES))
    sizes = (f"{counts[each]} {each}" for each in ("events", "commands", "kills", "takeovers"))
    print("Those that passed had", ", ".join(sizes))
    print(f"{failed} of {len(seeds)} seeds failed. A seed took {1000 * took / len(seeds):.0f} ms of CPU.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
