"""When the absence of a scheduler becomes an alarm."""

from easytask_tui.console.live import Gap
from easytask_tui.service.presence import Presence, SchedulerStatus

ALIVE, SILENT, STOPPED = map(Presence, (SchedulerStatus.OK, SchedulerStatus.SILENT, SchedulerStatus.STOPPED))


def excused(known, *probes):
    gap = Gap()
    return [gap.may_explain(known, found, at) for at, found in probes]


def test_a_slow_hand_over_is_excused_at_every_step():
    assert all(excused(ALIVE, (0, SILENT), (3, STOPPED), (3.1, SILENT), (9, SILENT)))


def test_a_workspace_that_stays_vacant_is_an_alarm_within_a_second():
    assert excused(ALIVE, (0, STOPPED), (1, STOPPED)) == [True, False]


def test_a_scheduler_that_never_finishes_starting_is_an_alarm():
    assert excused(ALIVE, (0, SILENT), (15, SILENT)) == [True, False]


def test_with_no_scheduler_before_there_is_no_gap_to_wait_out():
    assert excused(None, (0, STOPPED)) == [False]
