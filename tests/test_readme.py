"""The README's figures are those of the published tables."""

import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from whybox import read_records

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text().split())


@cache
def published(name):
    return pd.read_csv(ROOT / f"results/published/tables/{name}.csv")


def one(name, **where):
    table = published(name)
    (position,) = table.index[(table[list(where)] == pd.Series(where)).all(axis=1)]
    return table.loc[position]


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def papers():
    for study in ("lore", "wisca", "spex", "geometry"):
        lines = published("reproduction").query(f"study == '{study}'")
        claims, numbers = (lines["verdict"][lines["source"] == s] for s in ("paper", "number"))
        counts = [(claims == v).sum() for v in ("holds", "does not hold", "inconclusive")]
        matching = f"{(numbers == 'matches').sum()} of {len(numbers)}"
        verdict = "In part" if counts[1] else "Yes"
        yield row(verdict, *counts, matching if len(numbers) else "none available")


def lore():
    for method in ("lore", "crn", "rnd", "ris", "ros"):
        ours, theirs = (
            one("lore_neighborhoods", dataset="all", model="paper's three", method=method, source=s)
            for s in ("ours", "published (draft)")
        )
        scores = ("hit", "fidelity", "l_fidelity", "c_hit", "cl_fidelity")
        cells = [f"{ours[score]:.3f} ({theirs[score]:.3f})" for score in scores]
        yield f"`{method}` " + row(*cells, f"{ours['fresh_cl_fidelity']:.3f}")
    yield f"{ours['rows']:,.0f} explanations a method"


def wisca():
    methods = ["wisca", "wisca (signed)", "voting", "voting (signed)", "arithmetic"]
    methods += ["lime", "linear", "faithful"]
    for measure in ("hit_rate", "separation"):
        for group in ("noisy", "hard"):
            where = {"group": group, "dataset": "all", "model": "all", "measure": measure}
            means = [one(f"wisca_{measure}", method=method, **where)["mean"] for method in methods]
            yield f"{group} sets " + row(*(f"{mean:.3f}" for mean in means))


def lore_protocol():
    gaps = published("lore_protocol").query("gap")
    closed = (gaps["left"].abs() <= gaps["margin"]).sum()
    yield f"closes {closed} of the {len(gaps)} gaps"
    line = one("lore_protocol", figure="cl-fidelity of lore")
    yield f"cl-fidelity to {line['their_code']:.3f}"
    anchor, own = (
        one("lore_vs_anchor", dataset="all", model="all", method=method)
        for method in ("anchor", "lore")
    )
    for measure in ("stability", "heldout_coverage"):
        yield f"({anchor[measure]:.2f} against {own[measure]:.2f})"


def rules():
    where = {"dataset": "the rows of anchor, anchor-tuned", "model": "all", "class": "all"}
    methods = ("certified", "anchor-tuned", "prim-box", "cart-leaf", "lore")
    lines = [one("rule_suite", method=method, **where) for method in methods]
    yield f"for {lines[0]['rows']} rows"
    records = read_records(ROOT / "results/published/records/rule_suite.records.parquet")
    capped = records.loc[records["method"] == "anchor-tuned", "capped"].sum()
    yield f"cap of queries on {capped:.0f} rows"
    for measure in ("useful_coverage", "pooled_precision", "perturbation_precision"):
        yield row(*(f"{line[measure]:.2f}" for line in lines))
    yield row(*(f"{line['conditions']:.1f}" for line in lines))
    ours = one("rule_suite", method="certified", **where | {"dataset": "all"})
    assert ours["false_certificate"] == 0
    yield f"Of {ours['rows']:,} rules, {ours['false_certificate_n']:,.0f} are certified"


def counterfactuals():
    def line(method, rows):
        return one("recourse_leaderboard", datasets="suite", dataset=rows, method=method)

    grounds = {
        "treecf-tuned": "the rows of treecf, treecf-tuned",
        "nice": "all",
        "dice-random": "the rows of dice-random, dice-genetic",
    }
    formats = {"success": ".1%", "retraining": ".0%", "changes": ".1f", "distance": ".1f"}
    for peer, rows in grounds.items():
        theirs, ours = line(peer, rows), line("whybox", rows)
        cells = [f"{theirs[m]:{shown}} / {ours[m]:{shown}}" for m, shown in formats.items()]
        yield row(f"{ours['rows']:,}", *cells)
    ours, nice = (line(method, "all")["redundancy"] for method in ("whybox", "nice"))
    yield f"{ours:.2f} changes a row that today's decision does not need, against NICE's {nice:.2f}"
    yield f"only {line('whybox-nearest', 'all')['retraining']:.0%} survive retraining"
    read = line("whybox-nearest", "the rows of whybox-blind")
    yield f"least effort for {read['proved']:.1%} of {read['rows']} rows"


def reasons():
    def error(method, model="all"):
        where = {"board": "suite", "dataset": "all", "model": model}
        return one("attribution_leaderboard", method=method, **where)["error"]

    assert max(error("whybox"), error("shap-permutation-all", "mlp")) < 1e-4
    low, high = (error("shap-tree-all", model) for model in ("xgb", "rf"))
    yield f"by {low:.1%} to {high:.1%} of the largest contribution"
    yield f"default 100 rows SHAP differs by {error('shap'):.1%}"


def speed():
    def lines(measure, setting):
        table = published("speed")
        matching = table["measure"].str.startswith(measure)
        return table[matching & table["setting"].str.contains(setting)]

    reasons, whole = (
        lines(f"One row's {part} / the model's call", "300-tree")["value"]
        for part in ("reasons", "whole answer")
    )
    yield f"{reasons.min():.1f} to {reasons.max():.1f} calls of the model"
    yield f"whole answer {whole.min():.0f} to {whole.max():.0f}"
    yield f"1/{lines('DiCE random', 'suite')['value'].item():.0f} of DiCE random's"
    milliseconds = lines("One row's reasons", "adult.*unlimited")["detail"].item().split()[0]
    yield f"can take {float(milliseconds) / 1000:.1f} s a row"


FIGURES = [papers, lore, lore_protocol, wisca, rules, counterfactuals, reasons, speed]


@pytest.mark.parametrize("figures", FIGURES)
def test_the_figures_are_the_published_ones(figures):
    assert [text for text in figures() if text not in README] == []


def test_no_figure_goes_unchecked():
    left = README.partition("## Does each paper reproduce?")[2].partition("## Limits")[0]
    for text in (text for figures in FIGURES for text in figures()):
        left = left.replace(text, "")
    left = re.sub(r"```.*?```", "", left)  # which test_docs.py runs
    assert re.findall(r"\d+\.\d+|\d+%|\d,\d+", left) == ["0.95"]  # the precision that was asked
