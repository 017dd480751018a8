"""Check a method of your own against its contract, before it joins a leaderboard."""

from typing import Any

from whybox.bench.contracts.attribution_checks import attribution_problems, consensus_problems
from whybox.bench.contracts.counterfactual_checks import counterfactual_problems
from whybox.bench.contracts.rule_checks import metric_problems, neighborhood_problems, rule_problems
from whybox.bench.plugins import load_plugin
from whybox.core.errors import check_choice

_CHECKS: dict[str, Any] = {
    "rules": rule_problems,
    "neighborhoods": neighborhood_problems,
    "metrics": metric_problems,
    "counterfactuals": counterfactual_problems,
    "attributions": attribution_problems,
    "consensus": consensus_problems,
}


def check_method(method: Any, kind: str) -> list[str]:
    """One sentence for each thing that `method` gets wrong; none if it conforms.

    `method` is the object, or its `file.py:name` address. `kind` is its key under `methods` in
    config: "rules", "neighborhoods", "metrics", "counterfactuals", "attributions" or "consensus".
    """
    check_choice("kind", kind, _CHECKS)
    return _CHECKS[kind](load_plugin(method) if isinstance(method, str | dict) else method)
