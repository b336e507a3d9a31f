"""`python -m tests.server.window MODULE ARGUMENTS…` runs MODULE, and answers questions on stdin.

Every renderer and worker imports this again, so it imports little.
"""

import gc
import json
import runpy
import sys
import tempfile
import weakref
from threading import Thread

GRACE = 2.0
SECRET = "confidential"  # in the files that the tests upload
HOLDERS = {"Seat", "BrowserLine", "Upload", "Screen"}


class Window:
    def __init__(self):
        self.look_ups, self.spools, self.parses, self.watched = [], [], [], []

    def watch(self):
        found = [thing for thing in gc.get_objects() if type(thing).__name__ in HOLDERS]
        self.watched += map(weakref.ref, found)
        return self.alive()

    def alive(self):
        return sorted({type(thing).__name__ for ref in self.watched if (thing := ref())})

    def secrets(self):
        """The types of all that holds text or bytes with the secret in them."""
        holders, seen, waiting = set(), set(), gc.get_objects()
        forms = {str: SECRET, bytes: SECRET.encode()}
        while waiting:  # tuples and dictionaries of plain values are not among the tracked objects
            holder = waiting.pop()
            if id(holder) in seen:
                continue
            seen.add(id(holder))
            for value in gc.get_referents(holder):
                if type(value) in (tuple, dict):
                    waiting.append(value)
                elif (secret := forms.get(type(value))) and value is not secret and secret in value:
                    holders.add(type(holder).__name__)
        return sorted(holders)

    def answer(self):
        for question in sys.stdin:
            found = getattr(self, question.strip())
            print(json.dumps(found() if callable(found) else found), flush=True)


def main():
    from streamlit import net_util

    from svmviz.data.files import formats
    from svmviz.server import relay

    window = Window()
    relay.GRACE = GRACE
    net_util.get_external_ip = lambda: window.look_ups.append("external")
    net_util.get_internal_ip = lambda: window.look_ups.append("internal")
    tempfile.SpooledTemporaryFile.rollover = lambda _: window.spools.append("to disk")
    parse = formats.parse
    formats.parse = lambda *file: window.parses.append("in the server") or parse(*file)
    Thread(target=window.answer, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
