# Check the config, and plan the run from the studies in src/whybox/bench/studies/.

import sys
from pathlib import Path

from whybox.bench.forking import run_forked
from whybox.bench.plan import Plan
from whybox.bench.resuming import clear_stale_lock
from whybox.bench.validation import check_config
from whybox.core.errors import InputError

ROOT = Path(workflow.basedir)


configfile: ROOT / "config/config.yaml"
configfile: ROOT / "config/published.yaml"


try:
    check_config(config, ROOT / "workflow/schemas")
    PLAN = Plan(config, sys.argv)
except InputError as error:
    print(error, file=sys.stderr)
    sys.exit(2)

if workflow.is_main_process:
    clear_stale_lock()


def outputs_of(step):
    """A table's or figure's first file also goes into Snakemake's own report."""
    files = PLAN.outputs(step)
    if step.name in PLAN.captions:
        study, exhibit = PLAN.captions[step.name]
        caption = str(ROOT / "workflow/report/caption.rst")
        files[0] = report(files[0], caption, category=study, labels={"result": exhibit.name})
    return files
