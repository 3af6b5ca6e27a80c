"""Files made to cost the reader as much as its limits allow.

`python -m tests.transfer.crafted` reads each under a memory cap, and prints what that took.
"""

import gzip
import json
import resource
import sys
import threading
import time
from pathlib import Path

from bot.services.transfer import export_parts as limits
from bot.services.transfer.export_reader import read_export
from rules.errors import Refusal

# On top of what the interpreter, the libraries and the upload itself already use.
MEMORY_CAP = 256 * 2**20

BYTES, MARKS = limits.MAX_EXPORT_BYTES - 1000, limits.MAX_EXPORT_PUNCTUATION - 1000
PART_MARKS = limits.MAX_PART_PUNCTUATION - 1000
GAME = b'"name":"V","ruleset":"dark-heresy","clock":0,"gms":[]'
ADVANCE = b',"advance":{"start":0,"destination":1,"mode":"play","runs":[%s]}'
ROLL = (
    b'{"at":1800000000.5,"clock":1320,"action":"rolled","actor":1234567890123456789,'
    b'"character_id":1,"name":"Mira","events":[{"minute":1380,"kind":"passed","text":'
    b'"Toughness 50 -10 third test -10 fatigued = 30, rolled 12, passed by 1 degree",'
    b'"veiled":"Toughness, passed","die":"1380 toughness"}],"marks":[[1380,false,33]]}'
)


def export(game=b"", log=b""):
    return b'{"format":1,"game":{%s%s},"log":[%s]}' % (GAME, game, log)


def filled(item, marks=MARKS, size=BYTES):
    """As many of an item as the limits let through."""
    count = min(marks // (limits.count_punctuation(item) + 1), size // (len(item) + 1))
    return (item + b",") * (count - 1) + item


def part(item):
    return filled(item, PART_MARKS, limits.MAX_PART_BYTES - 1000)


def keys(value):
    count = PART_MARKS // (3 + limits.count_punctuation(value))
    return b",".join(b'"%d":%s' % (key, value) for key in range(1, count))


def cut(entry):
    """A full log that stops at the end of an entry, where a glance can't tell."""
    return export(log=filled(entry, size=min(BYTES, len(entry) * limits.MAX_LOG_ENTRIES)))[:-2]


# Each with a word of its refusal.
FILES = {
    "oversized": (lambda: b" " * (limits.MAX_EXPORT_BYTES + 1), "64 MiB"),
    "over-expanding": (lambda: gzip.compress(bytes(200 * 2**20), 1), "64 MiB"),
    "endless gzip members": (lambda: gzip.compress(b"") * 500_000, "cut short"),
    "truncated gzip": (lambda: gzip.compress(export(log=filled(ROLL)), 1)[:-20], "cut short"),
    "too much punctuation": (lambda: export(log=b"[]," * (BYTES // 3)), "commas"),
    "deeply nested": (
        lambda: export(b',"a":' + b"[" * (MARKS // 2) + b"]" * (MARKS // 2)),
        "nested",
    ),
    "truncated": (lambda: export(log=filled(ROLL))[:-100], "cut short"),
    "a long entry": (lambda: export(log=b'{"a":"%s"}' % (b"a" * BYTES)), "256 KiB"),
    "truncated between entries": (lambda: cut(ROLL), "cut short"),
    "truncated brackets": (lambda: cut(b'{"a":[%s{}]}' % (b"[[]]," * 10)), "cut short"),
    "truncated strings": (lambda: cut(b'{"a":[%s""]}' % (b'"",' * 1000)), "cut short"),
    "too many entries": (lambda: export(log=filled(b"{}")), "log entries"),
    "too many keys": (lambda: b"{%s}" % filled(b'"a":0'), "not a Longwatch"),
    "one long string": (lambda: export(b',"a":"%s"' % (b"a" * BYTES)), "16 MiB"),
    "one long number": (lambda: export(b',"book":%s' % (b"9" * 2**23)), "out of range"),
    "blank space": (lambda: export(b" " * BYTES), "16 MiB"),
    "a large game": (lambda: export(b',"a":[%s]' % filled(b"[]")), "All but the log"),
    "nested padding": (lambda: export(b',"a":[%s],"notes":0' % part(b"[[[[[[0]]]]]]")), "notes"),
    "wrong characters": (lambda: export(b',"characters":[%s]' % part(b"{}")), "characters"),
    "wrong runs": (lambda: export(ADVANCE % part(b"0")), "runs"),
    "wrong players": (lambda: export(b',"players":{%s}' % keys(b"0")), "players"),
    "too many players": (lambda: export(b',"players":{%s}' % keys(b"{}")), "players"),
    "wrong options": (lambda: export(b',"settings":{"options":{%s}}' % keys(b"null")), "options"),
    "a long die": (lambda: export(ADVANCE % b'{"dice":{"a":[%s]}}' % part(b"1")), "runs"),
    "a die with many names": (
        lambda: export(ADVANCE % b'{"dice":{"a":{%s}}}' % keys(b"1")),
        "runs",
    ),
}


def measure(data):
    """The refusal, the seconds of work, and the longest that another thread had to wait."""
    pauses, done = [0.0], threading.Event()

    def beat():
        last = time.perf_counter()
        while not done.wait(0.001):
            pauses.append(-last + (last := time.perf_counter()))
        pauses.append(time.perf_counter() - last)

    (heart := threading.Thread(target=beat)).start()
    time.sleep(0.01)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + MEMORY_CAP, before[1]))
    start, answer = time.thread_time(), "accepted"
    try:
        read_export(data)
    except Refusal as refusal:
        answer = str(refusal)
    finally:
        seconds = time.thread_time() - start
        resource.setrlimit(resource.RLIMIT_AS, before)
        done.set()
        heart.join()
    return {"seconds": round(seconds, 2), "pause": round(max(pauses), 2), "answer": answer}


if __name__ == "__main__":
    for name in sys.argv[1:] or FILES:
        print(json.dumps({"file": name} | measure(FILES[name][0]())), flush=True)
