import io
import sys

import numba

from whybox.cli.terminal import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_bar_says_when_it_waits_for_the_compiler(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    kernel = numba.njit(lambda: 1)
    for compiles in (True, False):
        monkeypatch.setattr(sys, "stderr", screen := Terminal())
        with progress("Explaining"):
            kernel()
        assert "Explaining" in screen.getvalue()
        assert ("compiling" in screen.getvalue()) == compiles
