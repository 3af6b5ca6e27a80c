"""Sends messages to Discord: replies to interactions, and whatever the outbox holds.

The outbox is a table of messages that are still to be sent, and of timers. `dispatcher.py` notices
when an item is due, `coordinator.py` gives its campaign a turn to send, and the three `*_sender.py`
modules draw and send the messages. Replies go through `command_results.py` and `reply.py`.
"""
