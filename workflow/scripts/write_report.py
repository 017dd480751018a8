from pathlib import Path

from whybox.bench.files import log_to
from whybox.bench.report.page import report_page
from whybox.bench.report.provenance import read_run
from whybox.core.atomic import write_text

log_to(snakemake.log[0])
run = Path(snakemake.input[0])
write_text(snakemake.output[0], report_page(read_run(run), snakemake.params.contents, run.parent))
