"""The WISCA study. Attributions are stored, so a change of consensus function recomputes none."""

from typing import Any

from whybox.bench.config import absent, dataset_entry, model_entry, present
from whybox.bench.models.jobs import trained
from whybox.bench.studies.wisca import figures, names, run, tables
from whybox.bench.studies.wisca.claims import wisca_claims
from whybox.bench.studies.wisca.quality import quality_records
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
    result_of,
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

_SUITE_ATTRIBUTE = Step(
    "wisca_suite_attribute",
    tuple(pattern.replace("wisca/", "wisca/suite/") for pattern in _ATTRIBUTE.outputs),
)
_SUITE_WITH_PLUGIN = Step(
    "wisca_suite_attribute_with_plugin",
    tuple(pattern.replace("wisca/", "wisca/suite/") for pattern in _WITH_PLUGIN.outputs),
    minutes=60,
)
_QUALITY = Step("wisca_quality", ("records/wisca/suite/quality/{dataset}/{model}.parquet",))


def study(config: Config) -> Study:
    section = config["wisca"]
    datasets = present(config, section["datasets"]) if section["models"] else []
    cases = records(job for dataset in datasets for job in _attribute_jobs(config, dataset))
    scoring = [_score_job(config, dataset) for dataset in datasets]
    measures, scores, agreement = (records(scoring, output) for output in range(3))
    missing = absent(config, section["datasets"])
    suite = section["suite"]
    quality = records(
        _quality_job(config, dataset, model)
        for dataset in present(config, suite["datasets"])
        for model in suite["models"]
    )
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
            "SHAP removed or its columns scrambled. Two bad is SHAP scrambled and a random local "
            "explainer. Changes are paired, with 95% intervals. See whose hit rate moves.",
            call(tables.ablation_table, measures, missing),
        ),
        table(
            "wisca_real_quality",
            "What each ranking's top columns do to the model, on the suite",
            "Removal is how far the output moves when the top columns are set to typical values, "
            "as a share of setting all of them so. Restoring is how much of that the top columns "
            "alone bring back. Stability is the overlap of the top columns between seeds. Higher "
            "is better, and 95% intervals are over datasets. No explainer saw these rows.",
            call(tables.quality_table, quality, absent(config, suite["datasets"])),
        ),
        figure(
            "wisca_rankings",
            "Every method's scores, with the expected features marked",
            "The expected features are starred, left of the line, and the highest-scoring "
            "others follow. A good method is dark on the left and pale on the right. The first "
            "seed is shown, and the signed baselines are left out.",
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
        call(wisca_claims, measures, scores, section["published"]["findings"], quality),
        [speed_job("wisca", call(consensus_speed, seed=config["seed"], **section["speed"]))],
    )


def _group(config: Config, dataset: str) -> str:
    if dataset in config["wisca"]["hard"]:
        return names.HARD
    return names.PAPER_STYLE if "synthetic" in config["datasets"][dataset] else names.REAL


def _case(config: Config, dataset: str, model: str, seeds: int) -> dict[str, Any]:
    """The arguments that every explainer's job shares."""
    return {
        "dataset": dataset_entry(config, dataset),
        "model": model_entry(config, model),
        "seeds": list(range(config["seed"], config["seed"] + seeds)),
        "rows": config["wisca"]["rows"],
        "samples": config["wisca"]["samples"],
    }


def _cases(config: Config, dataset: str) -> list[dict[str, Any]]:
    seeds = config["wisca"]["seeds"][_group(config, dataset)]
    return [_case(config, dataset, model, seeds) for model in config["wisca"]["models"]]


def _attribute_job(config: Config, step: Step, case: dict[str, Any]) -> Job:
    return step.job(
        call(run.attribute, explainers=config["wisca"]["panel"], **case),
        [case["dataset"], case["model"]],
        dataset=case["dataset"]["name"],
        model=case["model"]["name"],
    )


def _attribute_jobs(config: Config, dataset: str) -> list[Job]:
    return [_attribute_job(config, _ATTRIBUTE, case) for case in _cases(config, dataset)]


def _plugin_jobs(config: Config, step: Step, case: dict[str, Any]) -> list[Job]:
    return [
        step.job(
            call(run.attribute_with_plugin, name=name, address=address, **case),
            [case["dataset"], case["model"], address],
            dataset=case["dataset"]["name"],
            model=case["model"]["name"],
            method=name,
        )
        for name, address in config["methods"]["attributions"].items()
    ]


def _panel(config: Config) -> list[str]:
    section, own = config["wisca"], config["methods"]["attributions"]
    return [*section["panel"], *(own if section["plugins_join_panel"] else [])]


def _score_job(config: Config, dataset: str) -> Job:
    ours, functions = _attribute_jobs(config, dataset), config["methods"]["consensus"]
    cases = _cases(config, dataset)
    theirs = [job for case in cases for job in _plugin_jobs(config, _WITH_PLUGIN, case)]
    work = call(
        score_dataset,
        records(ours),
        records([*ours, *theirs], output=-1),
        _group(config, dataset),
        _panel(config),
        functions,
        config["wisca"]["alpha"],
    )
    return _SCORE.job(work, functions.values(), dataset=dataset)


def _quality_job(config: Config, dataset: str, model: str) -> Job:
    section, methods = config["wisca"], config["methods"]
    case = _case(config, dataset, model, section["suite"]["seeds"])
    case["trained"] = result_of(trained(config, dataset, model))
    ours = _attribute_job(config, _SUITE_ATTRIBUTE, case)
    work = call(
        quality_records,
        case["trained"],
        records([ours]),
        records([ours, *_plugin_jobs(config, _SUITE_WITH_PLUGIN, case)], output=-1),
        _panel(config),
        methods["consensus"],
        methods["ranking_metrics"],
        section["alpha"],
    )
    plugins = [*methods["consensus"].values(), *methods["ranking_metrics"].values()]
    return _QUALITY.job(work, plugins, dataset=dataset, model=model)
