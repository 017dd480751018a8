"""The `whybox` command. Its work is imported only when it runs, so that `--help` is instant."""

from whybox.cli.commands import app


def main() -> None:
    app(prog_name="whybox")
