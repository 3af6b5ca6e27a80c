"""The fork server's own process: import the libraries once, then fork a bot for each plan.

It reads one JSON plan a line. For each it prints `[pid, null]`, and later `[pid, exit code]`.
multiprocessing's fork server would import the caller's main module again in every child.
"""

import gc
import json
import os
import signal
import sys
from importlib import import_module
from typing import Any

from .launcher import launch


def serve(bytecode_directory: str, *preload: str) -> None:
    for module in preload:
        import_module(module)
    # Under PYTHONDONTWRITEBYTECODE every child would compile the whole product again.
    sys.pycache_prefix, sys.dont_write_bytecode = bytecode_directory, False
    # Otherwise each child's first garbage collection would copy the libraries' memory pages.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        if os.fork() == 0:
            _supervise(json.loads(line))


def _supervise(plan: dict[str, Any]) -> None:
    """Fork the bot, print its process id, wait for it to end, and print its exit code."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    pid = os.fork()
    if pid == 0:
        _become_bot(plan)
    _report(pid, None)
    _report(pid, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def _report(pid: int, exit_code: int | None) -> None:
    os.write(1, f"{json.dumps([pid, exit_code])}\n".encode())


def _become_bot(plan: dict[str, Any]) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log = os.open(plan["log_file"], os.O_WRONLY | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.chdir(plan["directory"])
    os.environ.update(plan["env"])
    launch(plan)


if __name__ == "__main__":
    serve(*sys.argv[1:])
