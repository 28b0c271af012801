"""What programs read through the API. Every reply is held to the OpenAPI file."""

import re
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.service.api import reads
from tests.support.play import after, group, single, task
from tests.support.serving import get, post, send
from tests.support.workspaces import gated

ETL = group(
    "etl",
    count=task(cmd=f"seq 5; echo oops >&2; echo rows=5 >> $EASYTASK_OUTPUT; {gated('count')}"),
    load=after(
        "S:count", cmd="echo token=$A_TOKEN >> $EASYTASK_OUTPUT; exit 3", env={"A_TOKEN": "hunter2-hunter2"}
    ),
)


@pytest.fixture
def place(served):
    made = served(ETL, single("one", cmd="echo hi; echo n=1 >> $EASYTASK_OUTPUT"))
    made.description = get(made, "/openapi.json").json
    return made


def described(place, method, path, reply):
    operation = place.description["paths"][re.sub(r"/runs/[^/]+", "/runs/{id}", path.partition("?")[0])][
        method
    ]
    response = operation["responses"].get(str(reply.status), operation["responses"]["default"])
    schema = response["content"]["application/json"]["schema"]
    jsonschema.validate(reply.json, schema | {"components": place.description["components"]})
    return reply.json


def read(place, path, status=200):
    reply = get(place, path)
    assert reply.status == status, reply.text
    return described(place, "get", path, reply)


def test_a_program_starts_a_run_and_learns_its_result(place):
    run_id = described(place, "post", "/events", post(place, {"event": "FORCE_RUN_TASK", "target": "etl"}))[
        "run_id"
    ]
    assert read(place, f"/runs/{run_id}?wait=0.01")["ended"] is False
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(read, place, f"/runs/{run_id}?wait=60")
        place.open_gate("count")
        run = waiting.result()
    count, load = run["tasks"]
    assert (run["state"], count["name"], count["values"]) == ("FAILED", "etl/count", {"rows": "5"})
    assert "hunter2" not in str(run)

    logs = read(place, f"/runs/{count['run_id']}/logs?tail=2&stream=stdout")
    assert [line["text"] for line in logs["lines"]] == ["4", "5"]
    assert [each["run_id"] for each in read(place, "/problems")["problems"]] == [load["run_id"]]
    for query in ("target=etl", f"run_id={run_id}"):
        assert read(place, f"/why?{query}")["root_cause"]["exit_code"] == 3
    assert read(place, "/runs?target=etl&state=failed&limit=1")["runs"][0]["name"] == "etl/load"
    assert [each["event"] for each in read(place, "/events?target=load")["events"]] == [
        "START",
        "FORCE_RUN_TASK",
    ]


def test_a_single_task_answers_to_the_id_of_its_run_and_of_its_task_run(place):
    run_id = send(place, "FORCE_RUN_TASK", "one").run_id
    for each in (run_id, place.row("one").run_id):
        run = read(place, f"/runs/{each}?wait=60")
        assert (run["state"], [it["values"] for it in run["tasks"]]) == ("SUCCESS", [{"n": "1"}])
        assert read(place, f"/runs/{each}/logs")["lines"][0]["text"] == "hi"


def test_what_cannot_be_read_is_refused_with_the_reason(place):
    for path in ("/runs/99?wait=60", "/runs/99/logs", "/runs?target=no", "/why?target=no", "/why?run_id=99"):
        read(place, path, 404)
    for path in (
        "/runs/x",
        "/runs/1?wait=nan",
        "/runs?limit=0",
        "/runs?name=etl",
        "/why",
        "/events?since=soon",
    ):
        read(place, path, 400)


def test_the_file_has_every_request_and_every_option(place):
    paths = place.description["paths"]
    served = get(place, "/nothing").json["reason"].partition("there are ")[2].split(", ")
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == set(served)
    queries = {
        "/runs": reads.RunsQuery,
        "/runs/{id}": reads.RunQuery,
        "/runs/{id}/logs": reads.LogsQuery,
        "/why": reads.WhyQuery,
        "/events": reads.EventsQuery,
    }
    for path, query in queries.items():
        assert [each["name"] for each in paths[path]["get"]["parameters"]] == list(query.model_fields)
    fields = place.description["components"]["schemas"]["EventRequest"]["properties"]
    assert fields.keys() == set().union(*OPTIONS.values(), ["event", "targets", "key", "note", "dry_run"])
    assert fields["event"]["enum"] == list(Verb)
    for path in ("/health", "/status", "/differences"):
        read(place, path)
