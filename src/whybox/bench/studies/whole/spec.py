"""The rulebook against other short descriptions of a model, and audits by group."""

from whybox.bench.config import dataset_entry, present
from whybox.bench.models.jobs import cases_of, trained
from whybox.bench.studies.whole import tables
from whybox.bench.studies.whole.audits import audit_records, planted_records
from whybox.bench.studies.whole.claims import claims
from whybox.bench.studies.whole.run import rulebook_records
from whybox.bench.studies.whole.speed import measure
from whybox.bench.study import Config, Step, Study, call, records, result_of, speed_job, table

_RULEBOOKS = Step("rulebook_records", ("records/whole/rulebooks/{dataset}/{model}.parquet",))
_AUDITS = Step("audit_records", ("records/whole/audits/{dataset}/{model}/{number}.parquet",))
_PLANTED = Step("planted_records", ("records/whole/planted.parquet",))
_DEFAULT_RULES = 10


def study(config: Config) -> Study:
    section, seed = config["whole"], config["seed"]
    sizes, planted, timed = section["sizes"], section["planted"], section["speed"]
    size = min(sizes, key=lambda size: abs(size - _DEFAULT_RULES))  # the one that claims are about
    suite, development = (
        records(
            _RULEBOOKS.job(
                call(rulebook_records, result_of(case), sizes, section["covers"], seed),
                **case.wildcards,
            )
            for case in cases_of(config, present(config, section[key]), section["models"])
        )
        for key in ("datasets", "development")
    )
    audited = records(
        _AUDITS.job(
            call(
                audit_records,
                result_of(trained(config, asked["dataset"], asked["model"])),
                asked["groups"],
                asked["favourable"],
                section["explained"],
                seed,
            ),
            dataset=asked["dataset"],
            model=asked["model"],
            number=number,
        )
        for number, asked in enumerate(section["audits"], 1)
    )
    simulated = _PLANTED.job(call(planted_records, planted["repeats"], planted["rows"], seed))
    exhibits = [
        table(
            "rulebook_leaderboard",
            "Short descriptions of a whole model",
            "Each is built from the training rows. Fidelity is its agreement with the model on the "
            "test rows, and balanced fidelity weighs the model's classes the same. Datasets weigh "
            "the same, and are the units of the 95% intervals.",
            call(tables.leaderboard, suite, development, size),
        ),
        table(
            "audit_groups",
            "How the models treat groups",
            "whybox.audit on all rows, with 95% intervals. These measure models trained here, not "
            "the systems that made the data. A proxy's number is its effect on the group's rate, "
            "and a reason's is its share of the explained decisions. A way out may change any "
            "column that the dataset does not declare immutable.",
            call(tables.audit_groups, audited),
        ),
    ]
    entries = [dataset_entry(config, name) for name in timed["datasets"]]
    return Study(
        "whole",
        "The whole model",
        "A rulebook against a surrogate tree and covers by local rules, and audits by group.",
        exhibits,
        call(claims, suite, records([simulated]), size),
        [speed_job("whole", call(measure, entries, timed["explained"], timed["rows"], seed))],
    )
