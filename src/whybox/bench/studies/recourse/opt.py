"""The LORE paper's comparison of its counterfactual rules with Wachter's search, `opt`."""

from typing import Any

import pandas as pd

from whybox.bench.failures import Failure, each_or_failure
from whybox.bench.models.case import Case
from whybox.bench.peers.recourse.genetic import Opt
from whybox.bench.scoring.surrogates import paper_measures
from whybox.bench.studies.recourse.measures import AGAINST_OPT
from whybox.rules.lore.explainer import Lore


def opt_records(case: Case, settings: dict[str, Any], rows: int, seed: int) -> pd.DataFrame:
    case, records = case.as_decisions(), []
    for method, kind in {"lore": Lore, "opt": Opt}.items():
        explainer = kind(case.model, case.X_train, random_state=seed, **settings)
        for position, fit in enumerate(each_or_failure(explainer._fits, case.X_test[:rows])):
            found = {"failure": fit.reason} if isinstance(fit, Failure) else paper_measures(fit)
            key = {**case.key, "method": method, "row": int(case.test[position])}
            records.append(key | {"failure": "", "undefined": ""} | found)
    columns = [*case.key, "method", "row", "failure", "undefined", *AGAINST_OPT]
    return pd.DataFrame(records).reindex(columns=columns)
