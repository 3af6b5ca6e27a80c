"""Reads what earlier versions of the bot stored or exported.

Documents, undo snapshots, log entries and exports all go through `chain.upgrade` as they load.
To add a version, write a module like `from_version_2`, and list its functions in `chain.CHAIN`.
Once an upgrader has been released, what it does must never change.

Two things can't be upgraded as they load: see `old_undo_steps` and `old_exports`.
"""
