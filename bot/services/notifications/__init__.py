"""Messages that are sent later than the command that causes them.

These are reminders, private notices for the GM, and the items in the outbox.
"""
