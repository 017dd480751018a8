"""Rule explainers on equal terms, and the LORE paper's comparison with LIME and Anchor."""

from itertools import product

from whybox.bench.config import absent, dataset_entry, present
from whybox.bench.models.jobs import trained
from whybox.bench.studies.lore.spec import lore_settings
from whybox.bench.studies.rules import figures, run, tables
from whybox.bench.studies.rules.claims import claims
from whybox.bench.studies.rules.lime import lime_records
from whybox.bench.studies.rules.methods import addresses, method_groups, sizes
from whybox.bench.studies.rules.speed import measure
from whybox.bench.study import (
    Config,
    Step,
    Study,
    call,
    figure,
    noting_absent,
    records,
    result_of,
    speed_job,
    table,
)

_LEADERBOARD = Step(
    "rule_records", ("records/rules/leaderboard/{dataset}/{model}/{group}.parquet",), minutes=60
)
_RECOVERY = Step("recovery_records", ("records/rules/recovery/{group}.parquet",), minutes=60)
_LIME = Step("lime_records", ("records/rules/lime/{dataset}/{model}.parquet",))


def study(config: Config) -> Study:
    section, seed, settings = config["rules"], config["seed"], lore_settings(config)
    datasets = present(config, section["datasets"]) or section["datasets"]
    cases = [trained(config, *pair) for pair in product(datasets, section["models"])]
    groups, known = method_groups(config, settings), section["recovery"]
    scored = records(
        _LEADERBOARD.job(
            call(run.leaderboard_records, result_of(case), methods, sizes(section), seed),
            addresses(methods),
            **case.wildcards,
            group=group,
        )
        for case in cases
        for group, methods in groups.items()
    )
    recovered = records(
        _RECOVERY.job(
            call(run.recovery_records, known["rule_sets"], methods, sizes(section | known), seed),
            addresses(methods),
            group=group,
        )
        for group, methods in groups.items()
        if known["rule_sets"]
    )
    lime = records(
        _LIME.job(
            call(lime_records, result_of(case), settings, section["lime_rows"], seed),
            **case.wildcards,
        )
        for case in cases
    )
    exhibits = [
        table(
            "rule_leaderboard",
            "Rule explainers on common ground",
            "Every method explains the same rows, and is scored on samples that it never saw. Read "
            "precision and coverage together: the empty rule covers everything, and is the floor.",
            call(tables.leaderboard, scored),
        ),
        figure(
            "rule_tradeoff",
            "Precision against coverage",
            "Up and to the right is better. Bars are 95% intervals, and the dotted line is the "
            "precision asked of the certified explainer and of Anchor.",
            call(figures.tradeoff, scored, section["precision"]),
        ),
        table(
            "rule_recovery",
            "Recovering known rules",
            "The black boxes are rule sets, so the true reasons are known. Feature precision falls "
            "when a rule names idle features, and recall when it leaves out one that matters.",
            call(tables.recovery, recovered),
        ),
        table(
            "rule_examples",
            "The same rows, explained by each method",
            "The first test row of each predicted class; none was picked by eye.",
            call(tables.examples, scored, lime),
        ),
        table(
            "lore_vs_anchor",
            "LORE against Anchor",
            "Compare each method's precision on its own samples with that on a fresh one.",
            call(tables.versus_anchor, scored),
        ),
        table(
            "lore_vs_lime",
            "LORE against LIME",
            "How often each surrogate gives the row the model's label, and its F1 on its own "
            "sample.",
            call(tables.versus_lime, lime, section["published"]),
        ),
        figure(
            "lore_vs_lime",
            "Fidelity of LORE and LIME",
            "Higher and tighter is better. Boxes span the quartiles, whiskers 5% to 95%, and a "
            "diamond is the mean.",
            call(figures.versus_lime, lime),
        ),
    ]
    timed = section["speed"]
    entries = [dataset_entry(config, name) for name in timed["datasets"]]
    return Study(
        "rules",
        "Certified rules",
        "Rule explainers, ours among them, scored on common ground.",
        noting_absent(exhibits, absent(config, section["datasets"])),
        call(claims, scored, lime),
        [speed_job("rules", call(measure, entries, timed["rows_per_class"], timed["scale"], seed))],
    )
