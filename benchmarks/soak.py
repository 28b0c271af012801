"""A real scheduler under load, random events and SIGKILL, judged by what its commands wrote.

    python -m benchmarks.soak
    python -m benchmarks.soak --runs 0 --kills 30 --calm 40 --fault double    # must fail
    python -m benchmarks.soak --takeovers 100 --runs 20000 --calm 20          # two schedulers, on PostgreSQL

First comes a storm of kills. Then one scheduler is left alive, to show that it does not grow.
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks import hosts, soak_faults, soak_jobs
from benchmarks.processes import scratch
from benchmarks.soak_pair import PairSoak
from benchmarks.soak_run import Soak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=100_000, help="the calm lasts until so many have run")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--takeovers", type=int, help="in place of kills, by a second scheduler")
    parser.add_argument("--calm", type=float, default=480, help="and at least so many seconds")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fault", choices=soak_faults.FAULTS, help="break the scheduler, to test the checks")
    parser.add_argument("--folder", type=Path, help="a new folder to work in, which is left for a look")
    options = parser.parse_args()
    began = time.monotonic()
    with scratch() as temporary, hosts.servers(soak_jobs.HOSTS[1]) as servers:
        if options.folder:
            options.folder.mkdir()
        kind, folder = PairSoak if options.takeovers else Soak, (options.folder or temporary).resolve()
        with closing(kind(folder, options.seed, options.fault, *servers)) as soak:
            soak.storm(options.takeovers or options.kills)
            soak.calm(max(options.calm, 10), options.runs)
            soak.wind_down()
            faults = soak.verdict()
    print(f"{(time.monotonic() - began) / 60:.1f} minutes, seed {options.seed}")
    for kind, count in Counter(fault.partition(":")[0] for fault in faults).items():
        print(f"FAILED, {count:,} times; first {next(each for each in faults if each.startswith(kind))}")
    if faults:
        sys.exit(1)
    print("Nothing was lost, doubled or silent, and nothing grew past its limit.")


if __name__ == "__main__":
    main()
