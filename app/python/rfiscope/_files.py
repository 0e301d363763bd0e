"""The files of an observation, which are open only for as long as someone needs them."""

import os
import weakref
from typing import Any

from rfiscope import _engine


class Opened:
    """The engine's index of the files, which belongs to one process."""

    def __init__(self, paths: list[bytes], options: list[bytes]) -> None:
        self.handle, self.groups, self.warnings, self.stamps = _engine.open(paths, options)
        self.process = os.getpid()


class Files:
    """What an Observation shares with its waterfalls, which may outlive it or be pickled."""

    def __init__(self, paths: list[bytes], options: list[bytes], stamps: object = None) -> None:
        self.words, self._stamps = (paths, options), stamps
        self._opened: weakref.ref[Opened] | None = None
        self._descriptions: dict[int, object] = {}
        self._weighted: tuple[int, object] | None = None

    def opened(self) -> Opened:
        """Returns the open files, reopening them if they were closed or this is a forked worker."""
        opened = self._opened() if self._opened else None
        if opened is None or opened.process != os.getpid():
            opened = Opened(*self.words)
            if self._stamps not in (None, opened.stamps):
                raise _engine.Error(
                    "The files have changed since they were opened; open them again."
                )
            self._stamps, self._opened = opened.stamps, weakref.ref(opened)
        return opened

    def described(self, group: int) -> object:
        """Returns the engine's metadata for a baseline's waterfalls, without their samples."""
        if group not in self._descriptions:
            self._descriptions[group] = _engine.describe(self.opened().handle, group)
        return self._descriptions[group]

    def described_with_weights(self, group: int) -> object:
        """Like `described`, but reads the baseline's weights too. It keeps only the latest."""
        latest = self._weighted
        if latest is None or latest[0] != group:
            latest = group, _engine.describe_with_weights(self.opened().handle, group)
            self._weighted = latest
        return latest[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self.words, self._stamps)
