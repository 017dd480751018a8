"""What a rulebook says to a reader, which its text and its HTML share."""

from whybox.core.shares import Share
from whybox.data.conditions import value_text
from whybox.display.numbers import percent
from whybox.display.phrases import condition_words
from whybox.display.sections import Bar, Section
from whybox.rules.rulebook.listing import ListedRule, Listing


def sections(listing: Listing) -> list[Section]:
    return [_rules(listing), _fidelity(listing)]


def premise_lines(rule: ListedRule, position: int) -> list[str]:
    if not rule.conditions:
        return ["otherwise" if position else "always"]
    first, *others = map(condition_words, rule.conditions)
    return [f"{'else if' if position else 'if'} {first}", *(f"and {words}" for words in others)]


def _rules(listing: Listing) -> Section:
    count, fidelity = len(listing.rules) - 1, listing.overall.hits / listing.overall.rows
    lead = (
        f"Read from the top: a row gets the decision of the first rule that it meets. The list "
        f"agrees with the model on {percent(fidelity)} of held-out rows. A rule's precision is "
        "that agreement among the held-out rows that it takes."
    )
    if not count:
        lead = (
            f"The model gives all {listing.rows:,} rows the same decision, so there are no rules."
            if len(listing.classes) == 1
            else "No rule was found that does better than always giving the commonest decision."
        )
    rows: list[list[str | Bar]] = [
        [
            str(k + 1) if rule.conditions else "",
            "\n".join(premise_lines(rule, k)),
            value_text(rule.prediction),
            Bar(percent(rule.share), rule.share),
            _agreement(rule.held_out),
        ]
        for k, rule in enumerate(listing.rules)
    ]
    return Section(
        f"The model in {count} rule{'s' * (count != 1)} and a default",
        list(filter(None, [lead, listing.outcome.meaning()])),
        ["#", "Rule", "Decision", "Rows", "Precision"],
        rows,
    )


def _fidelity(listing: Listing) -> Section:
    lead = (
        f"Measured on {listing.overall.rows:,} of the {listing.rows:,} rows, which the list was "
        "not built from. Each bound holds with 95% confidence. The list describes the model; it "
        "does not say that the model is right, nor why one row got its decision."
    )
    shares = zip(map(value_text, listing.classes), listing.by_class, strict=True)
    rows: list[list[str | Bar]] = [
        [name, _agreement(share), percent(share.lower(), down=True) if share.rows else ""]
        for name, share in [("anything", listing.overall), *shares]
    ]
    columns = ["The model decides", "The list agrees", "At least"]
    return Section("How far to trust it", [lead], columns, rows)


def _agreement(share: Share) -> str | Bar:
    if share.value is None:
        return "no held-out row"
    return Bar(f"{percent(share.value)} of {share.rows:,}", share.value)
