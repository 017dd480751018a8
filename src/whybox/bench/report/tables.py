"""The tables that span the studies."""

import math
from collections.abc import Iterator

import pandas as pd

from whybox.bench.statistics.claims import FAILS, HOLDS, VERDICTS
from whybox.display.numbers import number, with_interval
from whybox.display.table import Table

_WHOSE = {"paper": "the paper's", "ours": "our"}


def claims(claims: pd.DataFrame) -> Table:
    """The papers' claims, and our README's

    Each claim is a measure that must meet a limit. The estimate is its mean over n defined values,
    paired where two methods are compared, with a 95% interval over the units named. A claim holds
    if the whole interval meets the limit, does not hold if none of it does, and is otherwise
    inconclusive. One case refutes a claim about every case, which holds of this run's cases alone.
    A comparison is uninformative where both sides always have the top score. The intervals are not
    corrected for the number of claims.
    """
    if claims.empty:
        return Table(pd.DataFrame(columns=["study", "source", "claim", "verdict"]))
    groups = claims.groupby(["study", "source"], sort=False)
    tally = pd.DataFrame(
        {"study": study, "source": source}
        | {v: int((group["verdict"] == v).sum()) for v in VERDICTS}
        for (study, source), group in groups
    )
    views = {
        f"{study}: {_WHOSE.get(source, source)} claims": _view(group)
        for (study, source), group in groups
    }
    return Table(claims, {"": tally, **views}, findings=list(_findings(claims)))


def _findings(claims: pd.DataFrame) -> Iterator[str]:
    for source, whose in {"paper": "the papers'", "ours": "our own"}.items():
        if len(verdicts := claims.loc[claims["source"] == source, "verdict"]):
            holds, fails = (int((verdicts == verdict).sum()) for verdict in (HOLDS, FAILS))
            yield (
                f"Of {whose} {len(verdicts)} claims, {holds} hold, {fails} do not, and this run "
                f"leaves {len(verdicts) - holds - fails} undecided."
            )
    against = claims[(claims["source"] == "ours") & (claims["verdict"] == FAILS)]
    for study, own in against.groupby("study", sort=False):
        listed = "; ".join(
            f"“{row.claim}” ({number(row.estimate)}, where it needs {row.needs})"
            for row in own.itertuples()
        )
        yield f"Against us, in {study}, these do not hold: {listed}."


def _view(claims: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "verdict": row.verdict,
            "claim": row.claim,
            "kind": row.kind,
            "measure": row.measure,
            "estimate": with_interval(row.estimate, row.low, row.high, _digits(row.low, row.high)),
            "needs": row.needs,
            "n": f"{row.n:,}" + (f" of {row.n + row.undefined:,}" if row.undefined else ""),
            "units": row.unit,
        }
        for row in claims.itertuples()
    )


def _digits(*ends: float) -> int:
    """Enough to show on which side of zero each end of the interval lies."""
    nearest = min((abs(end) for end in ends if end and math.isfinite(end)), default=1.0)
    return min(6, max(3, -math.floor(math.log10(nearest))))


def speed(records: pd.DataFrame) -> Table:
    """Speed and memory

    Each row is one measurement, with the raw figures behind it.
    """
    if records.empty:
        return Table(records)
    note = (
        f"Processor: {'; '.join(records['processor'].unique())}. Times are CPU times on one "
        "thread, unless a row says otherwise."
    )
    view = records[["measure", "setting", "value", "detail"]]
    return Table(records, {"": view.assign(value=records["value"].map(_short))}, [note])


def _short(value: float) -> str:
    return number(value, 0 if abs(value) >= 100 or value % 1 == 0 else 2 if abs(value) >= 1 else 3)
