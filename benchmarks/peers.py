"""Other schedulers, each from its package in an environment of its own."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from benchmarks.processes import Terminal, Usage, background, run, scratch, usage, wait_until
from benchmarks.workloads import AT_ONCE, Graph, command

ENVIRONMENTS = Path(os.environ.get("BENCH_ENVIRONMENTS") or Path(__file__).with_name(".environments"))


SLOW = {"airflow": "apache-airflow", "cylc": "cylc-flow", "prefect": "prefect[shell]", "dagster": "dagster"}


def environment(package: str) -> Path:
    """Its `bin` folder."""
    folder = ENVIRONMENTS / package.partition("[")[0]
    if not (folder / "installed").exists():
        run([sys.executable, "-m", "venv", folder])
        run([folder / "bin/pip", "install", package])
        (folder / "installed").touch()
    return folder / "bin"


def versions(slow_peers: Iterable[str]) -> Iterator[str]:
    yield run(["make", "--version"]).splitlines()[0]
    for package in ("luigi", *(SLOW[each] for each in slow_peers)):
        name = package.partition("[")[0]
        code = f"from importlib.metadata import version; print(version({name!r}))"
        yield f"{name} {run([environment(package) / 'python', '-c', code]).strip()}"


def make(graph: Graph, shell: str = "sh") -> float:
    with scratch() as folder:
        upstream = graph.upstream
        rules = "".join(f"{name}: {upstream.get(name, '')}\n\t@{command(folder)}\n" for name in graph.names)
        (folder / "Makefile").write_text(f"all: {' '.join(graph.names)}\n{rules}")
        alone = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
        run(["make", f"-j{AT_ONCE}", f"SHELL=/bin/{shell}"], folder, alone)
        return graph.figure(folder)


_LUIGI = """
import subprocess, luigi

class Step(luigi.Task):
    number = luigi.IntParameter()

    def requires(self):
        return [Step(self.number - 1)] if {is_chain} and self.number else []

    def output(self):
        return luigi.LocalTarget(f"done-{{self.number}}")

    def run(self):
        subprocess.run({command!r}, shell=True, check=True)
        open(self.output().path, "w").close()

assert luigi.build([Step(n) for n in range({size})], workers={at_once}, local_scheduler=True, log_level="ERROR")
"""


def luigi(graph: Graph) -> float:
    with scratch() as folder:
        code = _LUIGI.format(
            is_chain=graph.is_chain, size=graph.size, at_once=AT_ONCE, command=command(folder)
        )
        run([environment("luigi") / "python", "-c", code], folder)
        return graph.figure(folder)


_PREFECT = """
from prefect import flow, task
from prefect.task_runners import ThreadPoolTaskRunner
from prefect_shell import ShellOperation

@task
def step():
    ShellOperation(commands=[{command!r}]).run()

@flow(task_runner=ThreadPoolTaskRunner(max_workers={at_once}))
def graph():
    steps = []
    for _ in range({size}):
        steps.append(step.submit(wait_for=steps[-1:] if {is_chain} else []))
    for each in steps:
        each.result()

graph()
"""


def prefect(graph: Graph) -> float:
    """A ShellOperation in each task, with the temporary server that a flow starts for itself, on SQLite."""
    with scratch() as folder:
        code = _PREFECT.format(
            is_chain=graph.is_chain, size=graph.size, at_once=AT_ONCE, command=command(folder)
        )
        (folder / "graph.py").write_text(code)
        env = os.environ | {
            "PREFECT_HOME": str(folder),
            "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
            "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "DO_NOT_TRACK": "1",
            "no_proxy": "127.0.0.1",
        }
        run([environment(SLOW["prefect"]) / "python", "graph.py"], folder, env)
        return graph.figure(folder)


_DAGSTER = """
import dagster as dg

@dg.op(ins={{"after": dg.In(dg.Nothing)}}, out=dg.Out(dg.Nothing))
def step(context: dg.OpExecutionContext, shell: dg.PipesSubprocessClient):
    shell.run(command=["bash", "-c", {command!r}], context=context)

@dg.job(
    resource_defs={{"shell": dg.PipesSubprocessClient()}},
    executor_def=dg.multiprocess_executor.configured({{"max_concurrent": {at_once}}}),
)
def graph():
    last = None
    for name in {names}:
        last = step.alias(name)(after=last) if {is_chain} and last else step.alias(name)()
"""


def dagster(graph: Graph) -> float:
    """PipesSubprocessClient in each op, with the default executor, which starts a process for each, on SQLite."""
    with scratch() as folder:
        code = _DAGSTER.format(
            is_chain=graph.is_chain, names=graph.names, at_once=AT_ONCE, command=command(folder)
        )
        (folder / "graph.py").write_text(code)
        (folder / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
        executing = [environment("dagster") / "dagster", "job", "execute", "-f", "graph.py", "-j", "graph"]
        run(executing, folder, os.environ | {"DAGSTER_HOME": str(folder)})
        return graph.figure(folder)


_DAG = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain

with DAG("graph", schedule=None, max_active_tasks={at_once}, is_paused_upon_creation=False):
    tasks = [BashOperator(task_id=name, bash_command={command!r}) for name in {names}]
    if {is_chain}:
        chain(*tasks)
"""


@contextmanager
def _airflow(folder: Path, graph: Graph) -> Iterator[tuple[dict[str, str], list[int]]]:
    """LocalExecutor on SQLite, with the three processes that it needs to run a task."""
    tools = environment("apache-airflow")
    env = os.environ | {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__PARALLELISM": str(AT_ONCE),
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__PORT": "18080",
        "AIRFLOW__API__BASE_URL": "http://127.0.0.1:18080",
    }
    (folder / "dags").mkdir()
    dag = _DAG.format(at_once=AT_ONCE, names=graph.names, is_chain=graph.is_chain, command=command(folder))
    (folder / "dags" / "graph.py").write_text(dag)
    run(["airflow", "db", "migrate"], env=env)
    run(["airflow", "dags", "reserialize"], env=env)
    with (
        background(["airflow", "api-server"], env) as api,
        background(["airflow", "scheduler", "--skip-serve-logs"], env) as scheduler,
        background(["airflow", "dag-processor"], env) as processor,
    ):
        time.sleep(30)  # for all three to be up
        yield env, [api.pid, scheduler.pid, processor.pid]


def airflow(graph: Graph) -> float:
    with scratch() as folder, _airflow(folder, graph) as (env, _):
        run(["airflow", "dags", "trigger", "graph"], env=env)
        wait_until(lambda: graph.has_run(folder), pause=1)
        return graph.figure(folder)


def airflow_idle(seconds: float) -> Usage:
    with scratch() as folder, _airflow(folder, Graph(1000, is_chain=False)) as (_, pids):
        return usage(pids, seconds)


_FLOW = """
[scheduler]
    allow implicit tasks = True
[scheduling]
    [[queues]]
        [[[default]]]
            limit = {at_once}
    [[graph]]
        R1 = \"\"\"
{edges}
        \"\"\"
[runtime]
    [[root]]
        script = {command}
"""


def _cylc_flow(folder: Path, graph: Graph) -> dict[str, str]:
    upstream = graph.upstream
    edges = "\n".join(f"{upstream[name]} => {name}" if name in upstream else name for name in graph.names)
    (folder / "cylc-run" / "graph").mkdir(parents=True)
    (folder / "cylc-run/graph/flow.cylc").write_text(
        _FLOW.format(at_once=AT_ONCE, edges=edges, command=command(folder))
    )
    tools = environment("cylc-flow")
    (folder / ".bash_profile").write_text(f'PATH="{tools}:$PATH"\n')  # its jobs run in a login shell
    (folder / ".cylc/flow").mkdir(parents=True)
    on_loopback = "[scheduler]\n[[host self-identification]]\nmethod = hardwired\nhost = localhost\n"
    (folder / ".cylc/flow/global.cylc").write_text(on_loopback)
    return os.environ | {"HOME": str(folder), "PATH": f"{tools}:{os.environ['PATH']}"}


def cylc(graph: Graph) -> float:
    with scratch() as folder:
        run(["cylc", "play", "--no-detach", "graph"], env=_cylc_flow(folder, graph))
        return graph.figure(folder)


@contextmanager
def _paused_cylc() -> Iterator[tuple[dict[str, str], int]]:
    with scratch() as folder:
        env = _cylc_flow(folder, Graph(1000, is_chain=False))
        with background(["cylc", "play", "--no-detach", "--pause", "graph"], env) as scheduler:
            wait_until((folder / "cylc-run/graph/.service/contact").exists)
            time.sleep(10)  # for it to build its tasks
            yield env, scheduler.pid


def cylc_idle(seconds: float) -> Usage:
    with _paused_cylc() as (env, scheduler), closing(Terminal(["cylc", "tui", "graph"], env)) as terminal:
        terminal.read_until(" t0")
        terminal.read_for(5)
        return usage([scheduler, terminal.process.pid], seconds, terminal.read_for)


def cylc_first_rows(repeats: int) -> float:
    """Seconds from launching its TUI on 1,000 tasks."""
    took = []
    with _paused_cylc() as (env, _):
        for _ in range(repeats):
            with closing(Terminal(["cylc", "tui", "graph"], env)) as terminal:
                took.append(terminal.read_until(" t0") - terminal.began)
    return median(took)
