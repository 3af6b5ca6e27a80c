"""The table's rows: a scenario, and the bug that it must catch when that is planted."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from .bugs import in_delivery, in_play, in_replies, in_storage
from .bugs.planting import Bug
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
    rate_limits,
    shards,
    storage,
)
from .stage import Stage


class Row(NamedTuple):
    name: str
    scenario: Callable[[Stage], Awaitable[None]]
    bug: Bug


_GROUPS = {
    "Backlog": [
        ("overdue nudges", backlog.overdue_nudges, in_delivery.nothing_is_paced),
        ("a stalled link", backlog.stalled_link, in_delivery.slots_are_freed_before_the_answer),
        (
            "a stall past the time-out",
            backlog.stall_past_the_time_out,
            in_delivery.time_outs_free_their_slots,
        ),
        ("two processes", backlog.two_processes, in_delivery.each_process_takes_the_whole_limit),
        ("live play", backlog.live_play, in_delivery.live_play_joins_the_queue),
    ],
    "Crash": [
        ("at random, under load", crashes.random_kills, in_storage.log_is_committed_separately),
        (
            "in mid-send",
            crashes.kills_in_mid_send,
            in_delivery.reminders_are_removed_before_sending,
        ),
        ("first migration", crashes.kills_in_first_migration, in_storage.migration_is_not_atomic),
        ("later migration", crashes.kills_in_later_migration, in_storage.migration_is_not_atomic),
        (
            "running /clock",
            clocks.kills_under_a_clock,
            in_delivery.reminders_are_removed_before_sending,
        ),
        ("in /import", data.kills_in_an_import, in_storage.import_is_committed_in_parts),
        ("in /me forget", data.kills_in_forgetting, in_storage.undo_history_keeps_the_user),
    ],
    "PostgreSQL": [("one of two killed", shards.two_processes, in_storage.shards_are_ignored)],
    "Race": [
        ("double taps", races.double_taps, in_play.stale_taps_count),
        (
            "tap and deadline",
            races.taps_at_the_deadline,
            in_storage.loser_of_a_race_reports_success,
        ),
        ("two GMs advance", races.two_gms, in_storage.loser_of_a_race_reports_success),
        ("undo and roll", races.undo_against_a_roll, in_storage.loser_of_a_race_reports_success),
        ("delivered twice", races.repeated_interactions, in_storage.receipts_are_ignored),
    ],
    "Discord": [
        ("429", passing.rate_limits, in_delivery.nothing_is_retried),
        ("a long global 429", rate_limits.long_global_limit, in_delivery.time_outs_cancel_the_wait),
        ("an edit held by a 429", rate_limits.edit_held_back, in_delivery.held_edits_are_sent),
        ("health while stuck", rate_limits.health_check, in_delivery.health_ignores_the_outbox),
        ("500, 502, 503, 504", passing.server_errors, in_delivery.nothing_is_retried),
        ("time-out", passing.time_outs, in_delivery.sends_never_time_out),
        ("lost answer", passing.lost_answers, in_delivery.nonces_are_random),
        ("dropped gateway", passing.dropped_gateway, in_delivery.dispatcher_stops_with_the_gateway),
        (
            "expired interaction",
            passing.expired_interactions,
            in_replies.failed_replies_count_as_shown,
        ),
        ("late interaction", passing.late_interactions, in_replies.late_interactions_count),
        ("slow uplink", passing.slow_uplink, in_replies.files_go_with_the_acknowledgement),
        ("slow command", passing.slow_commands, in_replies.nothing_is_deferred),
        ("other channels hang", passing.one_broken_channel, in_delivery.channels_share_one_queue),
        ("deleted card", lasting.deleted_card, in_delivery.failed_edits_count_as_shown),
        ("archived thread", lasting.archived_thread, in_delivery.archived_threads_stay_shut),
        (
            "deadline, card uneditable",
            lasting.deadline_out_of_reach,
            in_delivery.edits_in_archived_threads_are_dropped,
        ),
        ("deleted channel", lasting.deleted_channel, in_delivery.gm_is_not_told),
        ("locked thread", lasting.locked_thread, in_delivery.everything_is_retried),
        ("lost permissions", lasting.lost_permissions, in_delivery.gm_is_not_told),
        ("closed DMs", lasting.closed_direct_messages, in_delivery.closed_dms_swallow_the_ping),
        ("bot removed", lasting.removal_from_server, in_delivery.everything_is_retried),
        (
            "removed in a lost session",
            lasting.removal_in_a_lost_session,
            in_storage.cached_servers_count_as_joined,
        ),
        ("player left", lasting.player_who_left, in_play.deadline_rolls_nothing),
    ],
    "Access": [
        ("no bot user", places.no_bot_user, in_storage.commands_do_not_put_off_erasure),
        ("server outage", places.server_outage, in_storage.unavailable_servers_count_as_left),
        ("private places", places.private_places, in_replies.access_is_not_checked),
        ("a 400", places.malformed_message, in_delivery.every_refusal_is_discords_fault),
    ],
    "Messages": [
        ("mentions after a tap", messages.mentions_after_edits, in_delivery.edits_mention_nobody),
        ("80 players, 25 GMs", messages.crowded_deadline, in_delivery.calls_are_not_split),
        ("answered nudges", messages.answered_nudges, in_delivery.nudges_are_not_remembered),
        ("private follow-ups", messages.private_follow_ups, in_replies.follow_ups_are_public),
        ("board edits", messages.board_edits, in_delivery.failed_edits_count_as_shown),
    ],
    "Clock": [
        ("host steps back", clocks.step_back, in_delivery.timers_are_trusted_over_the_clock),
        ("host sleeps", clocks.host_sleeps, in_delivery.clock_is_not_watched),
        ("left alone, fast", clocks.fast_clock_left_alone, in_play.clock_cards_are_not_merged),
        ("left alone, slow", clocks.slow_clock_left_alone, in_play.idle_clocks_run_on),
    ],
    "Neighbours": [
        ("30-day forecasts", neighbours.heavy_forecasts, in_play.heavy_work_runs_on_the_loop),
        ("a five-year advance", neighbours.long_advance, in_play.sleeps_are_not_counted),
        (
            "/watch 10y, 100 in D&D",
            neighbours.long_watch_of_a_crowd,
            in_play.watches_are_played_to_their_end,
        ),
        (
            "/watch 10y, a hard rule",
            neighbours.long_watch_under_a_hard_rule,
            in_play.watches_are_played_to_their_end,
        ),
    ],
    "Storage": [
        ("full disk", storage.full_disk, in_storage.failed_commits_report_success),
        ("full, with pings due", storage.full_disk_with_outbox_due, in_delivery.sends_are_repeated),
        ("locked file", storage.locked_file, in_storage.failed_commits_report_success),
        ("corrupt file", storage.corrupt_file, in_storage.failed_reads_find_nothing),
        ("second process", storage.second_process, in_storage.file_is_not_locked),
        ("undone imports", data.undone_imports, in_storage.dead_logs_stay),
        (
            "after a huge advance",
            data.steps_after_a_huge_advance,
            in_storage.every_step_keeps_the_world,
        ),
    ],
}

ROWS = [
    Row(f"{group}: {name}", scenario, bug)
    for group, rows in _GROUPS.items()
    for name, scenario, bug in rows
]
