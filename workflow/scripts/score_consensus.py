from whybox.bench.files import log_to
from whybox.bench.records import read_records, write_records
from whybox.bench.studies.wisca.scoring import score_dataset

log_to(snakemake.log[0])
cases, members = read_records(snakemake.input.cases), read_records(snakemake.input.members)
found = score_dataset(cases, members, snakemake.params.group, **snakemake.params.settings)
for records, path in zip(found, snakemake.output, strict=True):
    write_records(records, path)
