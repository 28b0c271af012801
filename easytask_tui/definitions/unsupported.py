"""What the format reserves and this version does not do. Each is refused, so that none is ignored unseen."""

NOT_SUPPORTED = "is not supported by this version"

_JOB_FIELDS = {"alert", "calendar", "ordinal_day", "day_starts", "catchup", "on_overlap", "must_finish_by"}
GROUP_FIELDS = _JOB_FIELDS | {"flow", "success_when", "lookback"}
TASK_FIELDS = _JOB_FIELDS | {
    *("depends_on", "run_if", "wait_for", "teardown_of", "not_before"),
    *("skip_exit_code", "success_exit_codes", "pool", "section"),
}
SETTINGS = {"day_starts", "alert", "notifiers", "pools", "broker"}
FILE_SUFFIXES = {".yaml", ".yml"}
ATOM_LETTERS = {"V"}
PLACEHOLDER_LETTERS = {"V", "P"}
