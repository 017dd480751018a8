"""The WISCA study. Attributions are stored, so a change of consensus function recomputes none."""

from typing import Any

from whybox.bench.config import absent, dataset_entry, model_entry, present
from whybox.bench.studies.wisca import figures, names, run, tables
from whybox.bench.studies.wisca.claims import wisca_claims
from whybox.bench.studies.wisca.scoring import score_dataset
from whybox.bench.studies.wisca.speed import consensus_speed
from whybox.bench.study import (
    Config,
    Job,
    Step,
    Study,
    call,
    figure,
    records,
    speed_job,
    table,
)

_ATTRIBUTE = Step(
    "wisca_attribute",
    tuple(
        f"records/wisca/{part}/{{dataset}}/{{model}}.parquet" for part in ("cases", "attributions")
    ),
)
_WITH_PLUGIN = Step(
    "wisca_attribute_with_plugin",
    ("records/wisca/attributions/{dataset}/{model}/{method}.parquet",),
    minutes=60,
)
_SCORE = Step(
    "wisca_score",
    tuple(
        f"records/wisca/{part}/{{dataset}}.parquet" for part in ("measures", "scores", "agreement")
    ),
)


def study(config: Config) -> Study:
    section = config["wisca"]
    datasets = present(config, section["datasets"]) if section["models"] else []
    cases = records(job for dataset in datasets for job in _attribute_jobs(config, dataset))
    scoring = [_score_job(config, dataset) for dataset in datasets]
    measures, scores, agreement = (records(scoring, output) for output in range(3))
    missing = absent(config, section["datasets"])
    exhibits = [
        table(
            "wisca_models",
            "The models that the explainers explain",
            "Held-out quality, as the mean and deviation over seeds. An explainer can only find "
            "the expected features as well as its model has learnt them, so read the other tables "
            "beside this.",
            call(tables.models_table, cases, missing),
        ),
        table(
            "wisca_hit_rate",
            "How well each method finds the expected features",
            "The hit rate is 1 when the k expected features take the top k ranks, and early ranks "
            "count most. Consensus functions come first, then single explainers. Signed is as the "
            "WISCA authors run a function; the others use magnitudes. Intervals are over seeds. "
            "Compare each consensus with the best single explainer, above all on the "
            "hard sets.",
            call(tables.leaderboard, measures, ["hit_rate", "precision_at_k"], missing),
        ),
        table(
            "wisca_separation",
            "The gap between expected features and the rest",
            "The lowest score of an expected feature less the highest of any other, with scores "
            "scaled to [0, 1]. Above 0, one threshold parts them. It tells apart methods whose hit "
            "rates are equal.",
            call(tables.leaderboard, measures, ["separation"], missing),
        ),
        table(
            "wisca_agreement",
            "How closely each consensus follows each explainer",
            "Means over datasets, models and seeds. A Spearman correlation of 1, or a "
            "Jensen-Shannon divergence of 0, is full agreement. The last two parts show how "
            "faithful each explainer proved, and the weight that this earned it.",
            call(tables.agreement_table, agreement, measures, missing),
        ),
        table(
            "wisca_vs_linear",
            "Consensus against the coefficients of a linear model",
            "The linear yardstick ranks features by their coefficients on standardized inputs. The "
            "other columns are paired differences from it, with 95% intervals over "
            "seeds. Above 0, explaining a black box told more than fitting a line.",
            call(tables.linear_table, measures, missing),
        ),
        table(
            "wisca_ablation",
            "What a consensus owes to its parts, and what misleads it",
            "WISCA without its scaling or its confidence factor, and every function on a tampered "
            "panel: with a random explainer, with a duplicate of its least faithful one, and with "
            "SHAP removed or its columns scrambled. Changes are paired, with 95% intervals. See "
            "whose hit rate moves.",
            call(tables.ablation_table, measures, missing),
        ),
        figure(
            "wisca_rankings",
            "Every method's scores, with the expected features marked",
            "The expected features are starred, left of the red line, and the highest-scoring "
            "others follow. A good method is dark on the left and pale on the right. The first "
            "seed is shown.",
            call(figures.rankings_figure, scores, missing),
        ),
        figure(
            "wisca_real",
            "The top features of the real datasets",
            "Bars are means over models and seeds, and dots are single models. A star marks an "
            "expected feature, such as the one that the paper reports. See whether it leads, and "
            "how far the models differ.",
            call(figures.real_figure, scores, missing),
        ),
    ]
    return Study(
        "wisca",
        "WISCA and consensus",
        'After Banegas-Luna et al., "WISCA: A Consensus-Based Approach to Harmonizing '
        'Interpretability in Tabular Datasets".',
        exhibits,
        call(wisca_claims, measures, scores, section["published"]["findings"]),
        [speed_job("wisca", call(consensus_speed, seed=config["seed"], **section["speed"]))],
    )


def _group(config: Config, dataset: str) -> str:
    if dataset in config["wisca"]["hard"]:
        return names.HARD
    return names.PAPER_STYLE if "synthetic" in config["datasets"][dataset] else names.REAL


def _cases(config: Config, dataset: str) -> dict[str, dict[str, Any]]:
    """By model, the arguments that every explainer's job shares."""
    section, seed = config["wisca"], config["seed"]
    return {
        model: {
            "dataset": dataset_entry(config, dataset),
            "model": model_entry(config, model),
            "seeds": list(range(seed, seed + section["seeds"][_group(config, dataset)])),
            "rows": section["rows"],
            "samples": section["samples"],
        }
        for model in section["models"]
    }


def _attribute_jobs(config: Config, dataset: str) -> list[Job]:
    return [
        _ATTRIBUTE.job(
            call(run.attribute, explainers=config["wisca"]["panel"], **case),
            [case["dataset"], case["model"]],
            dataset=dataset,
            model=model,
        )
        for model, case in _cases(config, dataset).items()
    ]


def _score_job(config: Config, dataset: str) -> Job:
    section, methods = config["wisca"], config["methods"]
    ours = _attribute_jobs(config, dataset)
    theirs = [
        _WITH_PLUGIN.job(
            call(run.attribute_with_plugin, name=name, address=address, **case),
            [case["dataset"], case["model"], address],
            dataset=dataset,
            model=model,
            method=name,
        )
        for model, case in _cases(config, dataset).items()
        for name, address in methods["attributions"].items()
    ]
    panel = [*section["panel"], *(methods["attributions"] if section["plugins_join_panel"] else [])]
    work = call(
        score_dataset,
        records(ours),
        records([*ours, *theirs], output=-1),
        _group(config, dataset),
        panel,
        methods["consensus"],
        section["alpha"],
    )
    return _SCORE.job(work, methods["consensus"].values(), dataset=dataset)
