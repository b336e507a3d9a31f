"""The one owner of a visitor's state."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from threading import Lock

from svmviz.app.state import Event, State
from svmviz.app.work import Cache
from svmviz.errors import UserError
from svmviz.experiment.result import Result
from svmviz.figures.scene import Scene

PRIVATE_CACHE_BYTES = 32 * 2**20


@dataclass(frozen=True)
class OnScreen:
    """What the last frame showed, by name, which is what the exports describe."""

    scenes: Mapping[str, Scene] = field(default_factory=dict)
    models: Mapping[str, Result] = field(default_factory=dict)
    is_final: bool = False
    state: State | None = None  # the snapshot that it was built from


class Visit:
    def __init__(self, state: State | None = None) -> None:
        self._state = state or State()
        self._lock = Lock()
        self.on_screen = OnScreen()
        self.cache = Cache(PRIVATE_CACHE_BYTES)  # what comes of an upload ends with the visit

    @property
    def state(self) -> State:
        return self._state

    def apply(self, event: Event) -> State:
        """The only way to change the state, from any thread. A refused event leaves a notice.

        A slow event, such as preparing a large file, holds nobody up. If another event lands
        meanwhile, the slow one is applied again to the newer state, so that neither is lost.
        """
        while True:
            before = self._state
            try:
                after = event(before)
            except UserError as error:
                after = replace(before, notice=str(error))
            if self._compare_and_set(before, after):
                return after

    def _compare_and_set(self, before: State, after: State) -> bool:
        with self._lock:
            if is_current := self._state is before:
                self._state = after
            return is_current
