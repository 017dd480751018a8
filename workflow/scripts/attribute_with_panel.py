from itertools import zip_longest

from whybox.bench.files import log_to, read_models
from whybox.bench.records import write_records
from whybox.bench.studies.wisca.run import attribute

log_to(snakemake.log[0])
params, trained = snakemake.params, read_models(snakemake.input.trained)
found = [
    attribute(model=model, trained=fitted, explainers=params.explainers, **params.settings)
    for model, fitted in zip_longest(params.models, trained)
]
cases, members = zip(*found, strict=True)
write_records(cases, snakemake.output.cases)
write_records(members, snakemake.output.members)
