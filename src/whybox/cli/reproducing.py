"""`whybox reproduce`."""

import os
import sys
from pathlib import Path

from whybox.core.errors import InputError, check_count, require

_PACKAGE = Path(__file__).parents[1]


def workflow_folder() -> Path:
    """The wheel's copy of the workflow, or the checkout's under an editable install."""
    for folder in (_PACKAGE / "benchmark", _PACKAGE.parents[1]):
        if (folder / "Snakefile").is_file():
            return folder
    raise InputError("This installation of whybox lacks its workflow. Install whybox again.")


def run_workflow(targets: list[str], quick: bool, cores: int | None, configs: list[Path]) -> None:
    """Become Snakemake, so that it gets the user's signals and gives the exit status."""
    require("snakemake", "benchmark")
    for config in configs:
        if not config.is_file():
            raise InputError(f"There is no config file {config}.")
    folder = workflow_folder()
    configs = [folder / "config" / "quick.yaml"] * quick + configs
    # Targets come first: after --configfile, Snakemake would read them as files.
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", folder / "Snakefile"]
    command += ["--cores", "all" if cores is None else check_count("--cores", cores)]
    command += ["--configfile", *configs] if configs else []
    os.execv(sys.executable, list(map(str, command)))
