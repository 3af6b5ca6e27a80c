"""Works out the database writes for a finished unit of work. Start at `transaction.prepare`.

A use case only changes the game and lists its consequences. This package derives the rest: the log
entries, the undo step, the timers and the messages to send.
"""
