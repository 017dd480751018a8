"""The `whybox` command. Its work is imported only when it runs, so that `--help` is instant."""

import atexit
import gc

from whybox.cli.commands import app


def main() -> None:
    # Imports make a million lasting objects, which the collector would keep going through.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    app(prog_name="whybox")
