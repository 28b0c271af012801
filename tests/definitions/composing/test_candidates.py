import random

import pytest

from easytask_tui.definitions.composing.completion import completions
from tests.definitions.documents import group

ETL = group(
    "etl",
    fetch={"tid": 7},
    audit={"active": False},
    load={"dependency": "(S:fetch)"},
    publish={"depends_on": ["load"]},
    notify={"dependency": "(F:publish)"},
)
OTHERS = [
    group("billing", {"dependency": "(S:etl)"}, invoice={}),
    group("watch", sensor={"wait_for": "(S:billing/invoice)"}),
    {"name": "lone", "cmd": "true"},
]


@pytest.mark.parametrize(
    ("name", "text", "kind", "said", "pointed_at"),
    [
        ("etl/load", "(S:fetch) (S:audit)", "Syntax", "no operator", ["("]),
        ("etl/load", "(S:fetch) annd (S:audit)", "Syntax", 'unexpected "annd"', ["annd"]),
        ("etl/load", "(S:fetch) and (Q:audit)", "Syntax", "unknown state letter", ["Q:"]),
        ("etl/load", "(S:fetch) and (S:fecth)", "Scope", 'Did you mean "fetch"', ["fecth"]),
        ("etl/load", "(S:fetch) or (F:invoice)", "Scope", 'is in group "billing"', ["invoice"]),
        ("etl/load", "(V:lone.rows > 1)", "Scope", "is a single task", ["lone"]),
        ("etl/load", "(S:fetch) or (S:notify)", "Cycle", "load → notify → publish → load", ["notify"]),
        ("etl/load", "(S:load)", "Cycle", "load → load", ["load"]),
        ("etl/load", "(S:audit or F:audit) and S:fetch and F:7", "Never holds", '"fetch"', ["fetch", "7"]),
        ("etl", "(S:watch)", "Cycle", "etl → watch → billing → etl", ["watch"]),
        ("billing", "(S:fetch)", "Scope", 'is a task of group "etl"', ["fetch"]),
        ("billing", "(V:etl.rows > 1)", "Scope", "Only a member", ["etl"]),
    ],
)
def test_a_fault_is_named_and_pointed_at(dependency, name, text, kind, said, pointed_at):
    fault = dependency(name, ETL, OTHERS).checker.check_text(text).fault
    assert fault.kind == kind and said in f"{fault.message} {fault.remedy}"
    assert [text[start:end] for start, end in fault.spans] == pointed_at


def test_depending_on_an_inactive_task_is_only_a_warning(dependency):
    result = dependency("etl/load", ETL).checker.check_text("S:audit")
    assert result.fault is None and "audit is inactive" in result.warning


def test_suggestions_do_not_run_out(dependency):
    checker = dependency("etl/load", ETL).checker
    assert all("Did you mean" in checker.check_text("S:fecth").fault.remedy for _ in range(600))


def test_a_long_cycle_is_told_by_its_ends(dependency):
    chain = {f"t{n}": {"dependency": f"S:t{n - 1}"} if n else {} for n in range(3000)}
    fault = dependency("g/t0", group("g", **chain)).checker.check_text("S:t2999").fault
    assert fault.message == "t0 → t2999 → t2998 → t2997 → (2,993 more) → t3 → t2 → t1 → t0"


def test_it_finds_fault_exactly_when_the_loader_does(dependency, load):
    chance, kinds = random.Random(1), set()
    words = ["fetch", "7", "etl/fetch", "audit", "load", "notify", "invoice", "etl", "billing", "watch"]

    def expression(names, depth=2):
        if depth == 0 or chance.random() < 0.3:
            return f"({chance.choice('SSFK')}:{chance.choice(names)})"
        joint = chance.choice([" and ", " and ", " or ", " and not "])
        return f"({joint.join(expression(names, depth - 1) for _ in range(2))})"

    checkers = {name: dependency(name, ETL, OTHERS).checker for name in ("etl/load", "billing")}
    for _ in range(300):
        text = expression(chance.sample(words, 2))
        text = text[: chance.randrange(1, len(text))] if chance.random() < 0.1 else text
        if chance.random() < 0.7:
            tasks = [each | {"dependency": text} if each["name"] == "load" else each for each in ETL["tasks"]]
            name, files = "etl/load", (ETL | {"tasks": tasks}, OTHERS)
        else:
            name, files = "billing", (ETL, [OTHERS[0] | {"dependency": text}, *OTHERS[1:]])
        fault = checkers[name].check_text(text).fault
        assert (fault is None) == (load(*files).catalogue is not None), text
        kinds.add(fault and fault.kind)
    assert kinds == {None, "Syntax", "Scope", "Cycle", "Never holds"}


def test_any_text_gets_a_result_and_completions(dependency):
    checker, chance = dependency("etl/load", ETL).checker, random.Random(2)
    scraps = [*"()():: \"'.><=!é\n\0ß", "S:", "V:", "fetch", "and", "not", "or", "1e9", "S:fetch"]
    for _ in range(3000):
        text = "".join(chance.choices(scraps, k=chance.randrange(9)))
        fault = checker.check_text(text).fault
        assert fault is None or fault.spans, text
        cursor = chance.randint(0, len(text))
        assert all(each.start <= cursor <= each.end for each in completions(text, cursor, checker.in_scope))


@pytest.mark.parametrize(
    ("typed", "becomes"),
    [
        ("|", "(S:prefetch)"),
        ("fe|", "(S:fetch)"),
        ("(F:|", "(F:prefetch)"),
        ("(F:FE|", "(F:fetch)"),
        ("F:fe|", "F:fetch"),
        ("(S:f|oo) or S:a", "(S:fetch) or S:a"),
        ("(V:fe|.rows > 1)", "(V:fetch.rows > 1)"),
        ("(S:fetch)|", "(S:fetch) and "),
        ("(S:fetch) o|", "(S:fetch) or "),
        ("S:fetch or no|", "S:fetch or not "),
        ("S:fetch and (pre|", "S:fetch and ((S:prefetch)"),
    ],
)
def test_the_first_completion(typed, becomes):
    text = typed.replace("|", "")
    _, start, end, put = completions(text, typed.index("|"), ["prefetch", "fetch"])[0]
    assert text[:start] + put + text[end:] == becomes
