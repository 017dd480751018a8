"""The stages of the search that an ablation can switch off. None touches the certificate.

`RuleExplainer._without` names those to leave out.
"""

from collections.abc import Mapping

STAGES: Mapping[str, str] = {
    "fine_bins": "Cut numbers more finely near the row's own values",
    "category_groups": "Group the rare ones of many categories by how the model treats them",
    "blends": "Fit the first surrogate to blends of the row with reference rows too",
    "own_values": "Choose columns that are enough at the row's own values",
    "exclusion": "Keep the counterfactuals outside the rule",
    "exploring": "Label rows in and round the draft, and revise it",
    "rounding": "Move thresholds to round numbers nearby",
    "loosening": "Widen a rule that errs far less than the surrogate expects",
    "narrowing": "Tighten a rule that fails its test, and test it again",
}
