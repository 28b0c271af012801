"""The words of JIL."""

SUBCOMMAND = (
    r"(?:insert|update|delete|override|rename)_"
    r"(?:job|box|machine|resource|global|xinst|monbro|blob|glob|job_type|connectionprofile)"
    r"|(?:ext_|extended_)?calendar|cycle"
)
TIMES = (
    *("days_of_week", "run_calendar", "exclude_calendar", "start_times", "start_mins", "run_window"),
    *("must_start_times", "must_complete_times", "timezone"),
)
CARRIED = (
    *TIMES,
    *("job_type", "box_name", "command", "machine", "owner", "condition", "date_conditions", "description"),
    *("std_in_file", "std_out_file", "std_err_file", "profile", "envvars", "application", "group", "status"),
    *("n_retrys", "term_run_time", "max_run_alarm", "min_run_alarm", "alarm_if_fail", "alarm_if_terminated"),
    *("max_exit_success", "success_codes", "fail_codes", "box_success", "box_failure"),
    *("resources", "job_load", "priority", "auto_hold", "avg_runtime"),
    *("watch_file", "watch_file_min_size", "watch_interval", "watch_file_type", "watch_no_change"),
    *("watch_file_change_type", "watch_file_change_value"),
)
# A job that has one of these switched on runs differently here, in this way.
LEFT_OUT = {
    "box_terminator": "the rest of its box goes on when it fails",
    "job_terminator": "it goes on when another member of its box fails",
    "auto_delete": "the job stays defined",
}
# These are left out too, and have no effect on running.
OF_NO_EFFECT = {
    "permission": "the workspace's roles say who may do what",
    "heartbeat_interval": "no heartbeat is expected",
    "job_class": "there are no job classes",
    **dict.fromkeys(
        (
            *("send_notification", "notification_id", "notification_msg", "notification_emailaddress"),
            *("notification_alarm_types", "notification_template", "notification_emailaddress_on_failure"),
            *("service_desk", "svcdesk_desc", "svcdesk_pri", "svcdesk_imp", "svcdesk_sev", "svcdesk_attr"),
        ),
        'give it an "alert" to tell someone',
    ),
}
_OF_COMMANDS = (
    *("command", "std_in_file", "std_out_file", "std_err_file"),
    *("max_exit_success", "success_codes", "fail_codes"),
)
_OF_WATCHERS = tuple(key for key in CARRIED if key.startswith("watch_"))
_OF_BOXES = ("box_success", "box_failure")
# By the job's type, the attributes that only another type can use.
UNUSED = {
    "CMD": (*_OF_WATCHERS, *_OF_BOXES),
    "BOX": (*_OF_COMMANDS, *_OF_WATCHERS, "profile", "envvars", "job_load"),
    "FW": (*_OF_COMMANDS, *_OF_BOXES),
    "FT": (*_OF_COMMANDS, *_OF_BOXES),
}
# Of the definitions that are not jobs: the attributes that are used, or that the manual says are ignored.
OF_OTHERS = {
    "global": ("value", "description"),
    "machine": ("max_load", "description", "type", "machine"),
    "resource": ("amount", "res_type", "description"),
    "calendar": ("description",),
}
# A job that has one of these switched on needs a hand.
OBSTACLES = (
    *("chk_files", "ulimit", "shell", "interactive", "elevated", "continuous", "blob_input", "blob_file"),
    *("watch_file_recursive", "watch_file_owner", "watch_file_groupname"),
)
OF_JOBS = frozenset((*CARRIED, *LEFT_OUT, *OF_NO_EFFECT, *OBSTACLES))
# Their values may go on in the next line.
LISTS = frozenset((*TIMES, "condition", "box_success", "box_failure", "resources", "description"))
