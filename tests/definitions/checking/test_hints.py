import re

import pytest

from tests.definitions.documents import group


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        *[
            ("retryDelay", "retry_delay"),
            ("max_runtime", "max_run_time"),
            ("cdm", "cmd"),
            ("calender", "calendar"),
        ],
        *[
            ("run_calender", "run_calendar"),
            ("exclude_calender", "calendar"),
            ("max_retry_delay", "retry_max_delay"),
        ],
        *[
            ("execution_timeout", "max_run_time"),
            ("term_run_time", "max_run_time"),
            ("n_retrys", "retry_attempts"),
        ],
        *[
            ("pool_slots", "pool"),
            ("max_run_alarm", "warn_after"),
            ("min_run_time", "warn_under"),
            ("box_name", "task_group"),
            ("std_err_file", "stderr"),
        ],
        *[
            ("max_active_runs", "max_runs"),
            ("stdin", None),
            ("run_window", None),
            ("not_after", None),
            ("end", None),
        ],
        *[
            ("depends_on_future", None),
            ("retry_on_timeout", None),
            ("max_wait_time", None),
            ("on_failure", None),
        ],
    ],
)
def test_a_hint_is_a_field_of_the_same_meaning_or_none(only_error, key, meant):
    guess = re.search(r'Did you mean "(\w+)"', only_error({"name": "t", "cmd": "true", key: "1"}))
    assert (guess and guess[1]) == meant


def test_d_is_started_and_not_done(load):
    loaded = load(group("g", a={}, b={"dependency": "S:a or d:a"}), group("h", {"dependency": "D:g"}, c={}))
    assert loaded.catalogue
    assert ['means STARTED and not "done"' in each.message for each in loaded.problems] == [True, True]
