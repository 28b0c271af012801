"""Each event that an operator may send: its word in roles and after `easytask events`, and its name in the API."""

COMMANDS = {
    "force-run": "FORCE_RUN_TASK",
    "rerun": "RERUN_TASK",
    "backfill": "BACKFILL",
    "terminate": "TERMINATE_TASK",
    "modify-status": "MODIFY_TASK_STATUS",
    "bypass": "BYPASS_TASK",
    "freeze": "FREEZE_TASK",
    "unfreeze": "UNFREEZE_TASK",
    "hold": "HOLD",
    "release": "RELEASE",
    "disable": "DISABLE_TASK",
    "enable": "ENABLE_TASK",
    "approve": "APPROVE_TASK",
    "reject": "REJECT_TASK",
    "note": "NOTE",
    "ack": "ACKNOWLEDGE",  # it is `easytask ack`: `events ack` is EasyTask's command that prints an answer
    "refresh-task": "REFRESH_TASK_DEFINITION",
    "refresh-group": "REFRESH_TASK_GROUP_DEFINITION",
    "refresh-graph": "REFRESH_GRAPH",
    "refresh-calendar": "REFRESH_CALENDAR",
    "accept-clock": "ACCEPT_CLOCK",
    "enable-debug": "ENABLE_DEBUG",
    "disable-debug": "DISABLE_DEBUG",
    "test-alert": "TEST_ALERT",
}
