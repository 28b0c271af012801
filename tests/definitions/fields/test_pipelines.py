"""How `params`, `approval` and `for_each` are written, and what is refused."""

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.definitions.catalogue import Parameter, Source
from easytask_tui.definitions.fields.items import items_in
from easytask_tui.definitions.loader import job_of, load_documents
from easytask_tui.definitions.reading.files import parse
from tests.support.play import group, single, task

SETTINGS, HERE = Settings(timezone="UTC"), Source("jobs.json", 1)


def loaded(*documents):
    return load_documents([(HERE, each) for each in documents], SETTINGS)


def refusal(*documents):
    found = loaded(*documents)
    assert found.catalogue is None
    return found.problems[0].message


def test_parameters_mean_the_same_in_json_in_yaml_and_once_stored():
    written = {
        "region": "eu",
        "active": "no",
        "limit": {"type": "integer", "default": 10},
        "mode": {"choices": ["full", "delta"]},
        "dry": {"type": "boolean", "default": False},
        "who": None,
    }
    in_yaml = """
        name: job
        cmd: ./go
        params:
          region: eu
          active: no
          limit: {type: integer, default: 10}
          mode: {choices: [full, delta]}
          dry: {type: boolean, default: no}
          who:
    """
    for document in (single("job", params=written), parse("job.yaml", in_yaml)):
        job = loaded(document).catalogue.jobs["job"]
        assert job.params == job_of(HERE, job.document, SETTINGS).params
        assert job.params == {
            "region": Parameter(default="eu"),
            "active": Parameter(default="no"),
            "limit": Parameter("integer", "10"),
            "mode": Parameter(choices=("full", "delta")),
            "dry": Parameter("boolean", "false"),
            "who": Parameter(),
        }


@pytest.mark.parametrize(
    ("params", "words"),
    [
        (["region"], "not an object"),
        ({"a b": "x"}, "cannot name a variable"),
        ({"EASYTASK_ITEM": "x"}, "are taken"),
        ({"YYYYMMDD": "x"}, "read as a date"),
        ({"a": ["x", "y"]}, '"default" is a list'),
        ({"a": 3.10}, "Put it in quotes"),
        ({"a": {"defualt": 1}}, 'Did you mean "default"'),
        ({"a": {"type": "list"}}, '"integer"'),
        ({"a": {"type": "integer", "default": "ten"}}, "Give a whole number"),
        ({"a": {"choices": []}}, "lists nothing"),
        ({"a": {"choices": ["x"], "default": "y"}}, "not one of its choices"),
    ],
)
def test_a_bad_parameter_is_refused(params, words):
    assert words in refusal(single("job", params=params))


def test_parameters_belong_to_a_job_and_no_env_hides_one():
    assert "those of its group" in refusal(group(a=task(params={"x": "1"})))
    assert "also a parameter" in refusal(group("job", {"params": {"x": "1"}}, a=task(env={"x": "2"})))


def test_what_opens_by_itself_needs_a_default_for_what_it_does_not_inherit():
    required = {"params": {"region": {}}}
    assert "has no default" in refusal(single("job", every="1h", **required))
    upstreams = group("has", required, a=task()), group("lacks", a=task())
    for dependency, inherits in {
        "S:has": True,
        "S:lacks": False,
        "S:has and S:lacks": True,
        "S:has or S:lacks": False,
        "not (F:has or F:lacks)": True,
    }.items():
        follower = group("job", {"dependency": dependency, **required}, a=task())
        assert bool(loaded(*upstreams, follower).catalogue) == inherits, dependency


def test_an_approval_is_a_question_and_needs_no_command():
    assert "not a question" in refusal(group(a=task(approval=True)))
    assert loaded(group(a={"approval": "Go?"})).catalogue.jobs["job"].tasks["a"].cmd == ""


def test_for_each_is_a_list_or_a_value_from_upstream():
    def items_of(for_each, **fields):
        document = group(list=task(tid=7), load=task(depends_on="list", for_each=for_each, **fields))
        return loaded(document).catalogue.jobs["job"].tasks["load"].for_each

    assert items_of(["eu", 7, "eu", "a b"], max_parallel=2) == ("eu", "7", "eu", "a b")
    assert items_of([]) == ()
    assert items_of("${V:7.parts}") == "${V:list.parts}"
    for member, words in (
        (task(for_each="eu us"), "Give a list"),
        (task(for_each="${V:list.parts}"), "is not upstream of it"),
        (task(max_parallel=2), 'no "for_each"'),
    ):
        assert words in refusal(group(list=task(), load=member))
    assert "single task" in refusal(single("job", for_each=["eu"]))


@pytest.mark.parametrize(
    ("published", "is_lines", "items"),
    [
        ("my file.csv", True, ("my file.csv",)),
        ("a b\r\n\n c\n", True, ("a b", " c")),
        ("a\u00a0b c", False, ("a\u00a0b", "c")),
        ('[\n  "a b",\n  1.10\n]', True, ("a b", "1.10")),
        ('{"n": 1}\n{"n": 2}', True, ('{"n": 1}', '{"n": 2}')),
        ("[draft] a.csv\nb.csv", True, ("[draft] a.csv", "b.csv")),
        ('[{"n": 1.10, "n": [1e400]}]', False, ('{"n":1.10,"n":[1e400]}',)),
    ],
)
def test_a_published_list_loses_nothing(published, is_lines, items):
    assert items_in(published, is_lines=is_lines) == items


@pytest.mark.parametrize("is_lines", [False, True])
@pytest.mark.parametrize(
    "published", ['{"a": 1, "b": 2}', '{\n"a": 1\n}', "{'a': 1}", '[\n"a",\n"b"', "[1, 2"]
)
def test_an_object_or_a_broken_array_is_no_list(published, is_lines):
    with pytest.raises(BadValue):
        items_in(published, is_lines=is_lines)
