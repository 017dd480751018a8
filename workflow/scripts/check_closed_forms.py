from whybox.bench.files import log_to
from whybox.bench.records import write_records
from whybox.bench.studies.geometry.closed_forms import closed_form_records

log_to(snakemake.log[0])
write_records(closed_form_records(**snakemake.params.settings), snakemake.output[0])
