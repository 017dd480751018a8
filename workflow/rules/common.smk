# Config, and the helpers that every study's rules use.

import sys
from pathlib import Path

from whybox.errors import InputError
from whybox.studies.config import (
    check_config,
    dataset_entry,
    input_files,
    is_absent,
    model_entry,
    plain_config,
)
from whybox.studies.sources import source_files

ROOT = Path(workflow.basedir)


configfile: ROOT / "config/config.yaml"
configfile: ROOT / "config/published.yaml"


try:
    check_config(config, ROOT / "workflow/schemas")
except InputError as error:
    print(error, file=sys.stderr)
    sys.exit(2)

RUN = f"results/{config['run']}"
RECORDS = f"{RUN}/records"
LOGS = f"{RUN}/logs"
SEED = config["seed"]
ENVIRONMENT = str(ROOT / "environment.yml")
JOB = str(ROOT / "workflow/scripts/job.py")

OUTPUTS = []  # the tables and figures, which outputs.smk turns into rules
CLAIMS = {}  # study: the function and inputs that give its claims
SPEED = []  # the records of the speed table


wildcard_constraints:
    dataset=r"[\w-]+",
    model=r"[\w-]+",
    shard=r"\d+",


def declare(kind, suffixes, study, name, call, title, caption, inputs, params):
    if study in ("lore", "rules") and (waiting := absent(config[study]["datasets"])):
        caption += f" Not run: {', '.join(waiting)}. `snakemake download` fetches them."
    OUTPUTS.append(
        {
            "name": name,
            "kind": kind,
            "study": study,
            "files": [f"{RUN}/{kind}/{name}.{suffix}" for suffix in suffixes],
            "inputs": {"code": source_files(call), **inputs},
            "params": plain_config({"call": call, "title": title, "caption": caption, **params}),
        }
    )


def table(study, name, call, title, caption, inputs={}, params={}):
    """Declare a target. `call` gets the inputs and params by name, and returns a Table."""
    declare("tables", ["csv", "md", "tex"], study, name, call, title, caption, inputs, params)


def figure(study, name, call, title, caption, inputs={}, params={}):
    """Declare a target whose `call` returns a matplotlib Figure."""
    declare("figures", ["png", "pdf"], study, name, call, title, caption, inputs, params)


def output_files(study):
    return [path for out in OUTPUTS if out["study"] == study for path in out["files"]]


def present(datasets):
    """The datasets that need no download, or have had it."""
    return [name for name in datasets if not is_absent(dataset_entry(config, name))]


def absent(datasets):
    return [name for name in datasets if name not in present(datasets)]
