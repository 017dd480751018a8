"""Rule explainers on equal terms, and the LORE paper's comparison with LIME and Anchor."""

from whybox.bench.config import absent, dataset_entry
from whybox.bench.studies.lore.spec import lore_settings
from whybox.bench.studies.rules import ablation, batch_speed, comparing, figures, run, tables
from whybox.bench.studies.rules.claims import claims
from whybox.bench.studies.rules.jobs import Board
from whybox.bench.studies.rules.lime import lime_records
from whybox.bench.studies.rules.methods import MINOR, code_of, method_groups, only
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

_RECOVERY = Step("recovery_records", ("records/rules/recovery/{group}.parquet",), minutes=60)
_LIME = Step("lime_records", ("records/rules/lime/{dataset}/{model}.parquet",))


def study(config: Config) -> Study:
    section, seed, settings = config["rules"], config["seed"], lore_settings(config)
    groups, known = method_groups(config, settings), section["recovery"]
    board = Board("leaderboard", config, section, groups)
    suite = Board(
        "suite", config, section | section["suite"], only(groups, lambda name, _: name not in MINOR)
    )
    scored, tested = records(board.explained()), records(suite.explained())
    metrics, suite_metrics = records(board.measured()), records(suite.measured())
    curves = records(suite.at_each_precision())
    own = [*config["methods"]["neighborhoods"], *config["methods"]["rules"]]
    sizes = board.sizes | {key: known[key] for key in known.keys() & board.sizes.keys()}
    recovered = records(
        _RECOVERY.job(
            call(run.recovery_records, known["rule_sets"], methods, sizes, seed),
            code_of(methods),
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
        for case in board.cases
    )
    exhibits = [
        table(
            "rule_suite",
            "Rule explainers on the test suite",
            "The leaderboard on datasets that no method was tuned on. Datasets weigh the same, and "
            "are the units of the intervals. A regressor is explained at its median.",
            call(tables.suite, tested, suite_metrics),
        ),
        figure(
            "rule_frontier",
            "Coverage against measured precision",
            "Each method is asked for several precisions on the suite, and its points are joined. "
            "At the same measured precision, higher is better. Bars are 95% intervals over rows.",
            call(figures.frontier, curves, own),
        ),
        table(
            "rule_frontier",
            "Coverage at each precision asked",
            "The points of the frontier, on the suite. Coverage compares only at equal precision.",
            call(tables.frontier, curves),
        ),
        table(
            "rule_comparison",
            "Paired differences between rule explainers",
            "Each method less another, on the rows where both have a value, with a 95% interval. "
            "p is corrected by Holm's method for all pairs of its measure.",
            call(comparing.comparison, scored, metrics, tested, suite_metrics),
        ),
        figure(
            "rule_ranks",
            "Mean ranks over the suite's datasets",
            "Rank 1 is best. A black bar joins methods that Wilcoxon's signed-rank test, with "
            "Holm's correction, does not tell apart at 5%; if Friedman's test finds no difference, "
            "it joins them all.",
            call(figures.ranks, tested, own),
        ),
        table(
            "rule_leaderboard",
            "Rule explainers on common ground",
            "Every method explains the same rows, and is scored on samples that it never saw. Read "
            "precision and coverage together: the empty rule covers everything, and is the floor.",
            call(tables.leaderboard, scored, metrics),
        ),
        figure(
            "rule_tradeoff",
            "Precision against coverage",
            "Up and to the right is better. Bars are 95% intervals, and the dotted line is the "
            "precision asked of the certified explainer and of Anchor.",
            call(figures.tradeoff, scored, section["precision"], own),
        ),
        table(
            "rule_recovery",
            "Recovering known rules",
            "The black boxes are rule sets, so the true reasons are known. Feature precision falls "
            "when a rule names idle features, and recall when it leaves out one that matters.",
            call(tables.recovery, recovered),
        ),
        ablation.exhibit(
            Board("ablation", config, section | {"splits": 1} | section["ablation"], groups)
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
        call(claims, scored, lime, tested, curves),
        [
            speed_job(
                "rules", call(measure, entries, timed["rows_per_class"], timed["scale"], seed)
            ),
            speed_job(
                "batches",
                call(batch_speed.measure, entries[-1], timed["rows"], timed["trees"], seed),
            ),
        ],
    )
