"""A page without a browser: events in, blocks out."""

import json
import time

from svmviz.app.live.screen import Screen
from svmviz.app.pages.table import PAGES
from svmviz.app.visit import Visit
from svmviz.experiment.link import from_query


class Headless:
    def __init__(self, page="lab", query="", experiment=None):
        self.visit = Visit()
        self.visit.open(experiment or from_query(query))
        self.screen, self.blocks = Screen(self.visit, PAGES[page].build), {}
        self.send()

    def send(self, *events):
        self.reply = json.loads(self.screen.frame(events))
        for id in self.reply["gone"]:
            del self.blocks[id]
        for id, props in self.reply["changes"].items():
            self.blocks.setdefault(id, {}).update(props)
        return self

    def finish(self):
        """Let the long work run to its end."""
        deadline = time.monotonic() + 120
        while self.screen.work.is_waiting:
            assert time.monotonic() < deadline
            time.sleep(0.01)
            if self.screen.work.advance():
                self.send()
        return self

    @property
    def words(self):
        return "\n".join(block["text"] for block in self.blocks.values() if block.get("text"))
