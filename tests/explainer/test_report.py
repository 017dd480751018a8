import re

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, r2_score
from whole_models import loans, piped

import whybox
from whybox import Explainer, InputError, Report

pytestmark = pytest.mark.filterwarnings("ignore::whybox.Notice")
ODD = "<script>$x$"


def table(count, seed):
    X, signal = loans(count, seed)
    ids = [f"C-{seed}{7000 + k}" for k in range(count)]
    return X.rename(columns={"age": ODD}).assign(customer_id=ids), signal


(X, SIGNAL), (ROWS, LATER) = table(200, 0), table(200, 1)
PLAIN = X.drop(columns="customer_id")
MODEL = piped(GradientBoostingClassifier(n_estimators=8, random_state=0)).fit(PLAIN, SIGNAL > 0)


def test_a_report_has_every_part_and_no_script_link_or_identifier():
    previous = piped(LogisticRegression()).fit(PLAIN, SIGNAL > 0)
    explainer = Explainer(MODEL, X, class_names=["refused", "approved"], favourable="approved")
    rows, steps = ROWS.assign(region=np.where(ROWS.income > 50, "north", "south")), []
    report = explainer.report(
        rows, LATER > 0, "region", previous, progress=lambda *s: steps.append(s)
    )
    page = report.to_html()
    assert not report.skipped and "<script" not in page and "C-0" not in page + report.to_json()
    assert {link[:5] for link in re.findall(r'(?:src|href)="(.*?)"', page)} == {"#part", "data:"}
    assert page.index("Findings") < page.index("<nav") < page.index("SHA-256 of X")
    assert report.audit.has_outcomes and 'region = "south"' in " ".join(report.findings)
    before, after = previous.predict(ROWS[list(PLAIN)]), MODEL.predict(ROWS[list(PLAIN)])
    assert report.comparison.transitions.loc["refused", "approved"] == (~before & after).sum()
    chances = MODEL.predict_proba(ROWS[list(PLAIN)])[:, 1]
    assert report.quality["Brier score"] == pytest.approx(brier_score_loss(LATER > 0, chances))
    assert report.quality["balanced accuracy"] == pytest.approx(
        balanced_accuracy_score(LATER > 0, after)
    )
    done = [done / total for done, total in steps]
    assert done == sorted(done) and done[-1] == 1
    again = Report.from_json(report.to_json())
    assert again.to_json() == report.to_json() and again.findings == report.findings


def test_the_json_gives_the_plots_but_no_row_can_be_put_together():
    numbers, rows = (table(700, seed)[0][[ODD, "income"]] for seed in (0, 1))
    old, new = (LogisticRegression(C=c).fit(numbers, numbers.sum(axis=1) > 95) for c in (1e-4, 1))
    explainer = Explainer(new, numbers)
    report, reordered = (explainer.report(r, previous=old) for r in (rows, rows[::-1]))
    again = Report.from_json(report.to_json())
    for name in ("overview", "comparison"):
        live, stored = getattr(report, name), getattr(again, name)
        assert list(stored.importance) == pytest.approx(list(live.importance), rel=1e-3)
        assert abs(np.corrcoef(live.shares.T)[0, 1]) < 0.5 < np.corrcoef(stored.shares.T)[0, 1]
        assert np.isin(live.contributions["income"], stored.shares).mean() < 0.01
        for by_row in ("contributions", "errors", "values"):
            with pytest.raises(InputError, match="holds no row"):
                getattr(stored, by_row)
    parts = again.overview._parts
    for k, spread in enumerate(map(parts.spread, again.overview.columns)):
        values = np.array(spread.values)[spread.of_point]
        assert np.corrcoef(values, again.overview.shares[parts.points, k])[0, 1] > 0.99
    assert again.to_html().count("<img") == report.to_html().count("<img")
    assert reordered.to_dict()["comparison"]["shares"] == again.comparison.shares.tolist()


def test_an_audit_knows_a_column_of_x_that_the_model_does_not_get():
    model = LogisticRegression().fit(PLAIN[["income"]], SIGNAL > 0)
    assert (
        not Explainer(model, PLAIN, favourable=True).audit("job", n_explained=0).model_gets_column
    )
    assert Explainer(MODEL, PLAIN, favourable=True).audit("job", n_explained=0).model_gets_column


def test_a_section_that_cannot_be_made_says_why_and_quotes_nobody():
    def broken(Z):
        raise ValueError(f"no record of {Z.customer_id.iloc[0]!r}")

    model = piped(LinearRegression()).fit(PLAIN, SIGNAL)
    with pytest.warns(whybox.Notice, match="The report has no"):
        report = Explainer(model, X).report(ROWS, LATER, "job", broken)
    assert set(report.skipped) == {"rulebook", "audit", "comparison"}
    assert "threshold" in report.skipped["rulebook"] and "no record" in report.skipped["comparison"]
    assert report.overview and report.shift and "C-0" not in report.to_json()
    assert report.quality["R²"] == pytest.approx(r2_score(LATER, model.predict(ROWS[list(PLAIN)])))


def test_the_rulebook_and_the_audit_are_those_of_their_own_functions():
    explainer = Explainer(MODEL, PLAIN, favourable=True, immutable=[ODD])
    assert explainer.rulebook(3).to_json() == whybox.Rulebook(MODEL, 3).fit(PLAIN).to_json()
    asked = {"outcomes": SIGNAL > 0, "n_explained": 2}
    theirs = whybox.audit(MODEL, PLAIN, "job", True, immutable=[ODD], **asked)
    assert explainer.audit("job", PLAIN, **asked).to_json() == theirs.to_json()
    named = Explainer(MODEL, PLAIN, class_names=["no", "yes"])
    assert named.rulebook(2).score(PLAIN) > 0.7
    with pytest.raises(InputError, match="needs favourable"):
        named.audit("job")


def test_a_saved_explainer_needs_its_rows_for_these(tmp_path):
    Explainer(MODEL, PLAIN, favourable=True).save(path := tmp_path / "saved.whybox")
    loaded = Explainer.load(path, MODEL)
    for ask in (loaded.overview, loaded.rulebook, loaded.report, lambda: loaded.audit("job")):
        with pytest.raises(InputError, match="needs the rows of X"):
            ask()
