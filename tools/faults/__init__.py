"""`make faults`: the real bot, as a process, against a fake Discord that goes wrong.

`rows.py` pairs each scenario with the bug that `--planted` expects it to catch.
"""
