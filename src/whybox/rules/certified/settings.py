"""What steers the search for a rule. None of it touches the certificate, or the guarantee."""

from collections.abc import Mapping
from dataclasses import dataclass

STAGES: Mapping[str, str] = {
    "fine_bins": "Cut numbers more finely near the row's own values",
    "category_groups": "Group the rare ones of many categories by how the model treats them",
    "blends": "Fit the first surrogate to blends of the row with reference rows too",
    "own_values": "Choose columns that are enough at the row's own values",
    "inside": "Also widen a rule from the values that are as safe as the row's own",
    "exclusion": "Keep the counterfactuals outside the rule",
    "exploring": "Label rows in and round the draft, and revise it",
    "rounding": "Move thresholds to round numbers nearby",
    "loosening": "Widen a rule that errs far less than the surrogate expects",
    "widening": "Widen a rule that passes with room to spare, and test it again",
    "narrowing": "Tighten a rule that fails its test, and test it again",
}


@dataclass(frozen=True)
class SearchSettings:
    """The defaults were chosen on adult, compas, german and the synthetic sets."""

    precision: float = 0.95
    max_conditions: int = 20
    without: frozenset[str] = frozenset()  # the `STAGES` that an ablation leaves out

    # Bins. With those of the row, its counterfactuals and a missing value, `bins.WIDTH` at most.
    quantiles: int = 24  # cuts of a number
    tail_quantiles: tuple[float, ...] = (0.005, 0.015, 0.985, 0.995)
    fine_shares: tuple[float, ...] = (0.004, 0.01, 0.02)  # of the rows, on each side of the row
    category_groups: int = 10  # of rare categories, where a column has too many for a bin each
    common_share: float = 0.04  # of the rows, which earns such a category a bin of its own
    host_rows: int = 16  # in which each rare category is tried

    # Labelled rows. The first draft picks the columns, so its noise decides how stable rules are.
    first_rows: int = 6000  # a small reference is made up to this many with blends
    first_cells: int = 2_000_000  # bounds those rows in wide data
    fewest_blends: int = 500
    revisions: int = 2
    revision_rows: int = 700  # in and round a draft
    pinned_share: float = 0.4  # of those, at the row's own values

    # The surrogate.
    columns: int = 32  # the most that it uses
    local_weight: float = 4.0  # of a row drawn round a draft, beside one drawn before any
    fading: float = 0.4  # a row's weight, for each condition past the first that it violates
    row_leeway: float = 1.8  # how far it overstates the errors at the row's own values
    ridge: float = 0.15  # pulls a category's weight to zero
    smoothing: float = 1.0  # pulls a number's neighboring bins together
    longest_step: float = 2.0  # of Newton's method, in log-odds
    rough_sweeps: int = 3  # of a first fit, which tells which rows are easy
    sweeps: int = 3  # short of convergence: a closer fit follows noise, and rules vary more
    easy_margin: float = 3.0  # in log-odds
    thinning: int = 8  # of the rows fitted that well, one in so many is kept

    # The local search, which scores a rule by the logarithm of its coverage, less these costs.
    condition_cost: float = 0.35
    error_cost: float = 2.0  # so that rows are worth covering only if most of them are right
    excess_cost: float = 15.0  # for each unit of log-odds by which the error passes its limit
    unseen_share: float = 0.2  # coverage is smoothed with rows whose columns are independent
    base_rows: int = 640  # that stand for the perturbation sample
    steps: int = 20
    patience: int = 2  # moves that may prove no better

    # Rounding.
    outward: float = 0.4  # of the errors allowed: the rows that a first rounding may take in
    inward: float = 0.015  # the share of a condition's rows that an end may give up

    # Attempts at a certificate.
    attempts: int = 6
    fewest_errors: int = 8  # a sample with room for fewer would fail with any
    least_limit: float = 0.008  # the surrogate is smooth, and expects this even of an exact rule
    caution: float = 0.9  # each failed attempt lowers the aim by this
    pessimism: float = 0.3  # a rule with under this share of the expected errors is loosened
    loosenings: int = 3  # between two attempts
    roomy: float = 0.65  # a rule with under this share of the errors allowed is widened
    swaps: int = 3  # attempts after which a rule at `max_conditions` may still change its columns

    # Ranking the reasons.
    ranking_rows: int = 200  # a standard error of .035 at most
    fewest_ranking_rows: int = 30
    challengers: int = 3  # for each place
    heat: int = 4  # a challenger must first lead on one in so many of the rows
