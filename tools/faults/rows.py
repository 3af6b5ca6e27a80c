"""The table's rows: a scenario, and the bug that it must catch when that is planted."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from . import bugs
from .scenarios import (
    backlog,
    clocks,
    crashes,
    data,
    lasting,
    messages,
    neighbours,
    passing,
    places,
    races,
    shards,
    storage,
)
from .stage import Stage


class Row(NamedTuple):
    name: str
    scenario: Callable[[Stage], Awaitable[None]]
    bug: Callable[[], None]


_GROUPS = {
    "Backlog": [
        ("overdue nudges", backlog.overdue_nudges, bugs.nothing_is_paced),
        ("two processes", backlog.two_processes, bugs.each_process_takes_the_whole_limit),
        ("live play", backlog.live_play, bugs.live_play_joins_the_queue),
    ],
    "Crash": [
        ("at random, under load", crashes.random_kills, bugs.log_is_committed_separately),
        ("in mid-send", crashes.kills_in_mid_send, bugs.reminders_are_removed_before_sending),
        ("first migration", crashes.kills_in_first_migration, bugs.migration_is_not_atomic),
        ("later migration", crashes.kills_in_later_migration, bugs.migration_is_not_atomic),
        ("running /clock", clocks.kills_under_a_clock, bugs.reminders_are_removed_before_sending),
        ("in /import", data.kills_in_an_import, bugs.import_is_committed_in_parts),
        ("in /me forget", data.kills_in_forgetting, bugs.undo_history_keeps_the_user),
    ],
    "PostgreSQL": [("one of two killed", shards.two_processes, bugs.shards_are_ignored)],
    "Race": [
        ("double taps", races.double_taps, bugs.stale_taps_count),
        ("tap and deadline", races.taps_at_the_deadline, bugs.loser_of_a_race_reports_success),
        ("two GMs advance", races.two_gms, bugs.loser_of_a_race_reports_success),
        ("undo and roll", races.undo_against_a_roll, bugs.loser_of_a_race_reports_success),
        ("delivered twice", races.repeated_interactions, bugs.receipts_are_ignored),
    ],
    "Discord": [
        ("429", passing.rate_limits, bugs.nothing_is_retried),
        ("500, 502, 503, 504", passing.server_errors, bugs.nothing_is_retried),
        ("time-out", passing.time_outs, bugs.sends_never_time_out),
        ("lost answer", passing.lost_answers, bugs.nonces_are_random),
        ("dropped gateway", passing.dropped_gateway, bugs.dispatcher_stops_with_the_gateway),
        ("expired interaction", passing.expired_interactions, bugs.failed_replies_count_as_shown),
        ("late interaction", passing.late_interactions, bugs.late_interactions_count),
        ("slow uplink", passing.slow_uplink, bugs.files_go_with_the_acknowledgement),
        ("slow command", passing.slow_commands, bugs.nothing_is_deferred),
        ("other channels hang", passing.one_broken_channel, bugs.channels_share_one_queue),
        ("deleted card", lasting.deleted_card, bugs.failed_edits_count_as_shown),
        ("archived thread", lasting.archived_thread, bugs.failed_edits_count_as_shown),
        ("deleted channel", lasting.deleted_channel, bugs.gm_is_not_told),
        ("locked thread", lasting.locked_thread, bugs.everything_is_retried),
        ("lost permissions", lasting.lost_permissions, bugs.gm_is_not_told),
        ("closed DMs", lasting.closed_direct_messages, bugs.closed_dms_swallow_the_ping),
        ("bot removed", lasting.removal_from_server, bugs.everything_is_retried),
        ("player left", lasting.player_who_left, bugs.deadline_rolls_nothing),
    ],
    "Access": [
        ("no bot user", places.no_bot_user, bugs.commands_do_not_put_off_erasure),
        ("server outage", places.server_outage, bugs.unavailable_servers_count_as_left),
        ("private places", places.private_places, bugs.access_is_not_checked),
        ("a 400", places.malformed_message, bugs.every_refusal_is_discords_fault),
    ],
    "Messages": [
        ("mentions after a tap", messages.mentions_after_edits, bugs.edits_mention_nobody),
        ("80 players, 25 GMs", messages.crowded_deadline, bugs.calls_are_not_split),
        ("answered nudges", messages.answered_nudges, bugs.nudges_are_not_remembered),
        ("private follow-ups", messages.private_follow_ups, bugs.follow_ups_are_public),
        ("board edits", messages.board_edits, bugs.failed_edits_count_as_shown),
    ],
    "Clock": [
        ("host steps back", clocks.step_back, bugs.timers_are_trusted_over_the_clock),
        ("host sleeps", clocks.host_sleeps, bugs.clock_is_not_watched),
        ("left alone, fast", clocks.fast_clock_left_alone, bugs.clock_cards_are_not_merged),
        ("left alone, slow", clocks.slow_clock_left_alone, bugs.idle_clocks_run_on),
    ],
    "Neighbours": [
        ("30-day forecasts", neighbours.heavy_forecasts, bugs.heavy_work_runs_on_the_loop),
        ("a five-year rota", neighbours.long_rota, bugs.sleeps_are_not_counted),
    ],
    "Storage": [
        ("full disk", storage.full_disk, bugs.failed_commits_report_success),
        ("full, with pings due", storage.full_disk_with_outbox_due, bugs.sends_are_repeated),
        ("locked file", storage.locked_file, bugs.failed_commits_report_success),
        ("corrupt file", storage.corrupt_file, bugs.failed_reads_find_nothing),
        ("second process", storage.second_process, bugs.file_is_not_locked),
        ("undone imports", data.undone_imports, bugs.dead_logs_stay),
        ("after a huge advance", data.steps_after_a_huge_advance, bugs.every_step_keeps_the_world),
    ],
}

ROWS = [
    Row(f"{group}: {name}", scenario, bug)
    for group, rows in _GROUPS.items()
    for name, scenario, bug in rows
]
