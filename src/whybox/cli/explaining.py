"""`whybox explain`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import whybox
from whybox.cli.answer import Answer
from whybox.cli.loading import Setting
from whybox.cli.request import Request
from whybox.cli.rows import Chosen
from whybox.cli.terminal import progress, warn
from whybox.core.errors import InputError
from whybox.data.conditions import value_text
from whybox.search.batch import Failure
from whybox.search.explainer import RowExplainer

_EXPLAINERS = {
    "certified": "RuleExplainer",
    "counterfactuals": "CounterfactualExplainer",
    "lore": "Lore",
}
_MOST_SKIPS_NAMED = 50


def explain(setting: Setting, chosen: Chosen, asked: Request, seed: int, jobs: int) -> Answer:
    """Bad rows are named first. Ctrl-C ends the work, and the answer holds what is finished."""
    rows, answer = chosen.for_model(setting), Answer(setting, chosen)
    shared: dict[str, Any] = {"categorical": setting.categorical, "random_state": seed}
    with progress("Checking the rows"):
        explainer: RowExplainer[Any] = getattr(whybox, _EXPLAINERS[asked.method])(
            setting.model, setting.X, n_jobs=jobs, **shared, **asked.arguments(setting)
        )
        _check_reference(explainer, setting)
        bad = list(explainer._bad_rows(rows))
    if len(bad) == len(rows) == 1:
        raise InputError(f"{chosen.name_of(chosen.numbers[0])}: {bad[0].error}")
    for failure in bad:
        _skip(answer, failure)
    with _until_interrupted(), progress("Explaining") as advance:
        for position, result in explainer._stream(rows, bad):
            if isinstance(result, Failure):
                _skip(answer, result)
            else:
                answer.results[chosen.numbers[position]] = result
            advance(len(answer.results) + len(answer.errors), len(rows))
    if len(answer.errors) > _MOST_SKIPS_NAMED:
        more = len(answer.errors) - _MOST_SKIPS_NAMED
        warn("Skipped", f"{more:,} more rows. --csv lists each with its cause.", "yellow")
    if answer.is_cut_short:
        warn("Interrupted", f"{len(answer.results):,} of {len(rows):,} rows are finished and kept.")
    elif not answer.results:
        raise InputError("None of the rows can be explained.")
    return answer


def _check_reference(explainer: RowExplainer[Any], setting: Setting) -> None:
    """Among rows of one decision, the empty rule is true."""
    if setting.case is not None:  # its own training rows show a model that is constant
        return
    if only := explainer._only_decision():
        raise InputError(
            f"The model decides {value_text(only[0])} for every row of {setting.table.name}, and "
            "an explanation needs reference rows of both decisions. Give a file that has them, "
            "such as the training data, as --reference."
        )


def _skip(answer: Answer, failure: Failure) -> None:
    row = answer.chosen.numbers[failure.position]
    answer.errors[row] = failure.error
    if len(answer.errors) <= _MOST_SKIPS_NAMED:
        warn("Skipped", f"{answer.chosen.name_of(row)}: {failure.error}", "yellow")


@contextmanager
def _until_interrupted() -> Iterator[None]:
    with suppress(KeyboardInterrupt):
        try:
            yield
        except SystemError as error:  # what Ctrl-C becomes as a compiled function returns
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            raise cause from None
