import io

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import whybox
from whybox.bench.records import write_records
from whybox.bench.statistics.claims import judge
from whybox.bench.statistics.intervals import bootstrap_mean
from whybox.core.atomic import replacing
from whybox.display.table import Table


def test_the_interval_is_near_the_normal_one_and_ignores_order():
    values = np.random.default_rng(0).normal(size=400)
    mean, low, high, n = bootstrap_mean([*values, np.nan])
    assert (mean, n) == (pytest.approx(values.mean()), 400)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    assert bootstrap_mean(values[::-1]) == bootstrap_mean(values)


def test_strata_weigh_the_same():
    assert bootstrap_mean([0, 0, 0, 1], strata=list("aaab")).mean == 0.5


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([1, 2, 3], "holds"),
        ([-1, -2, -3], "does not hold"),
        ([-1, 1, 2], "inconclusive"),
        ([5], "inconclusive"),
        ([], "inconclusive"),
    ],
)
def test_verdicts(values, verdict):
    assert judge("study", "paper", "claim", "measure", values, above=0)["verdict"] == verdict


def test_a_few_successes_do_not_prove_a_high_rate():
    few, many = (judge("s", "ours", "c", "m", [1] * n, above=0.95, binary=True) for n in (8, 100))
    assert (few["verdict"], many["verdict"]) == ("inconclusive", "holds")
    assert few["low"] == pytest.approx(0.025 ** (1 / 8))


def test_users_text_stays_text():
    names = ["=1+1", "<b>x</b>", "a|b", "*a* _b_ [c](d)", r"\input{x} 100% $"]
    table = Table(pd.DataFrame({"name": names, "value": [-1.5, 0, 1, 2, np.nan]}))
    stored = pd.read_csv(io.StringIO(table.to_csv()))
    assert (stored["name"][0], stored["value"][0]) == ("'=1+1", -1.5)
    html = MarkdownIt().enable("table").render(table.to_markdown("t", "c"))
    assert all(
        f"<td>{name.replace('<', '&lt;').replace('>', '&gt;')}</td>" in html for name in names
    )
    assert r"\textbackslash{}input\{x\} 100\% \$" in table.to_latex("t", "c")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "table.csv").write_text("old")
    with pytest.raises(OSError, match="disk"), replacing(tmp_path / "table.csv") as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_records_carry_their_version(tmp_path):
    frame = pd.DataFrame({"hit": [1.0, np.nan]})
    write_records(frame, tmp_path / "a/b.parquet")
    pd.testing.assert_frame_equal(whybox.read_records(tmp_path), frame)
    frame.to_parquet(tmp_path / "foreign.parquet")
    with pytest.raises(whybox.InputError, match="version"):
        whybox.read_records(tmp_path)
