"""The means that the study's tables, figures and claims share."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from whybox.bench.statistics.comparisons import ROW
from whybox.bench.statistics.intervals import design_of
from whybox.bench.statistics.summary import INTERVALS, summarize
from whybox.bench.studies.recourse.measures import UNBOUNDED


def boards(suite: pd.DataFrame, selected: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The records of each board that has some."""
    named = {"suite": suite, "selected": selected}
    return {name: counted(records) for name, records in named.items() if len(records)}


def counted(records: pd.DataFrame) -> pd.DataFrame:
    """A row that failed is no success. `attainable_success` omits the rows that nobody solves."""
    success = records["success"].fillna(0.0)
    attainable = success.groupby([records[key] for key in ROW]).transform("max") > 0
    return records.assign(success=success, attainable_success=success.where(attainable))


def estimates(
    records: pd.DataFrame, measures: Sequence[str], general: bool = False
) -> pd.DataFrame:
    """One row a method. Datasets weigh the same, and are the units of a `general` interval."""
    design = partial(design_of, general=general)
    return summarize(records, ["method"], measures, INTERVALS, design, UNBOUNDED)
