"""The commands and their help."""

from pathlib import Path
from typing import Annotated, Any

import typer

from whybox.cli import flags
from whybox.cli.flags import CHANGES, DECISION, OUTPUT, option, with_reading_flags
from whybox.cli.terminal import reporting, show

_RULE = "The rule"

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"whybox {version('whybox')}")
        raise typer.Exit


@app.callback()
def whybox(
    version: Annotated[
        bool,
        typer.Option("--version", metavar="", callback=_print_version, help="Show the version."),
    ] = False,
) -> None:
    """Explain the decisions of tabular models, and measure whether the explanations are true.

    \b
    Examples:
      whybox explain german --row 1
      whybox explain loans.csv --model model.skops --row 7 --html row7.html
      whybox rulebook loans.csv --target outcome --html rules.html
      whybox audit compas --groups race --favourable Medium-Low
      whybox consensus loans.csv --target outcome
      whybox cluster iris --labels species
      whybox reproduce --quick
    """


@app.command()
@with_reading_flags
def explain(
    data: flags.Data,
    row: Annotated[
        list[str], option(None, "ROWS", "Data rows, counted from 0: 7, or 1,5,10-19, or all.")
    ],
    target: flags.Target = None,
    reference: Annotated[
        str | None,
        option(None, "FILE", "Rows of every decision to compare with; DATA itself by default."),
    ] = None,
    id_column: Annotated[
        str | None, option(None, "COLUMN", "The column of DATA that names each row.", "--id")
    ] = None,
    model: flags.Model = "rf",
    trust: flags.Trust = None,
    task: flags.Task = None,
    seed: flags.Seed = 0,
    threshold: flags.Threshold = None,
    positive: flags.Positive = None,
    tolerance: Annotated[
        float | None,
        option(DECISION, "NUMBER", "For a regression: why it is within this of the row's value."),
    ] = None,
    method: Annotated[
        str,
        option(
            _RULE,
            "NAME",
            "certified; counterfactuals, for those with no rule; or lore, as published.",
        ),
    ] = "certified",
    precision: Annotated[
        float | None, option(_RULE, "SHARE", "The precision to certify; 0.95 by default.")
    ] = None,
    max_conditions: Annotated[int | None, option(_RULE, "N", "The longest rule.")] = None,
    max_queries: Annotated[
        int | None, option(_RULE, "N", "The most rows to send the model for one explanation.")
    ] = None,
    one_hot: Annotated[
        list[str] | None,
        option(
            _RULE, "NAME=A,B,C", "Dummy columns that are one; detected by default, '' for none."
        ),
    ] = None,
    counterfactuals: Annotated[
        int | None, option(CHANGES, "N", "How many to look for; 3 by default.")
    ] = None,
    to: Annotated[str | None, option(CHANGES, "CLASS", "The decision to reach.")] = None,
    margin: flags.Margin = None,
    immutable: flags.Immutable = None,
    increase_only: flags.IncreaseOnly = None,
    decrease_only: flags.DecreaseOnly = None,
    ordered: flags.Ordered = None,
    ranges: flags.Ranges = None,
    step: flags.Step = None,
    cost: flags.Cost = None,
    max_changes: flags.MaxChanges = None,
    as_json: flags.Json = False,
    html: Annotated[
        Path | None, option(OUTPUT, "FILE", "Also write a self-contained page with charts.")
    ] = None,
    csv: Annotated[
        Path | None, option(OUTPUT, "FILE", "Write a table with one line a row, in place of text.")
    ] = None,
    counterfactuals_csv: Annotated[
        Path | None, option(OUTPUT, "FILE", "Write a table with one line a changed value.")
    ] = None,
    jobs: flags.Jobs = 1,
    **reading: Any,
) -> None:
    """Why the model decides a row as it does, and what would change that.

    \b
    Examples:
      whybox explain german --row 1
      whybox explain loans.csv --target outcome --row 0-9 --json
      whybox explain loans.csv --model model.skops --row 7 --html row7.html
      whybox explain loans.csv --target outcome --row 7 \\
          --immutable age,region --range amount=1000.. --max-changes 2
      whybox explain declined.csv --reference loans.csv --model model.skops \\
          --threshold 0.2 --positive bad --row all --id applicant --csv reasons.csv
    """
    with reporting() as notices:
        from whybox.cli import explaining, output, rows
        from whybox.cli.loading import load_setting
        from whybox.cli.request import Request

        asked = Request(
            method, threshold, positive, tolerance, one_hot, precision, max_conditions,
            max_queries, counterfactuals, to, margin, immutable, increase_only, decrease_only,
            ordered, ranges, step, cost, max_changes,
        )  # fmt: skip
        files = {"--csv": csv, "--counterfactuals-csv": counterfactuals_csv, "--html": html}
        output.check_places(files, [data, model, reference or data])
        asked.check_page(html)
        table, own, ids = rows.load_tables(data, reference, id_column, reading)
        chosen = rows.Chosen(own, rows.row_numbers(row, len(own.frame)), ids)
        setting = load_setting(
            table, target, model, trust, task, seed, asked.needs_classes, id_column
        )
        answer = explaining.explain(setting, chosen, asked, seed, jobs)
    one = len(row) == 1 and row[0].strip().isdigit()
    tables = csv or counterfactuals_csv
    try:
        with reporting():
            answer.write(csv, counterfactuals_csv, html, notices)
    except typer.Exit:
        tables = None  # the text stands in for them, so that the work is not lost
        raise
    finally:
        show(answer.to_json(one) if as_json else answer.summary() if tables else answer.to_text())
    raise typer.Exit(answer.status)


@app.command()
@with_reading_flags
def rulebook(
    data: flags.Data,
    target: flags.Target = None,
    max_rules: Annotated[int, option(None, "N", "The longest list.")] = 10,
    max_conditions: Annotated[int, option(None, "N", "The longest rule.")] = 5,
    one_hot: flags.OneHot = None,
    model: flags.Model = "rf",
    trust: flags.Trust = None,
    task: flags.Task = None,
    seed: flags.Seed = 0,
    threshold: flags.Threshold = None,
    positive: flags.Positive = None,
    as_json: flags.Json = False,
    html: flags.Page = None,
    csv: Annotated[Path | None, option(OUTPUT, "FILE", "Also write a line a rule.")] = None,
    **reading: Any,
) -> None:
    """Describe the whole model by a short list of rules, and say how faithful it is.

    \b
    Examples:
      whybox rulebook compas --max-rules 5
      whybox rulebook loans.csv --model model.skops --html rules.html
    """
    with reporting() as notices:
        from whybox.cli import output, whole
        from whybox.cli.loading import load_setting, load_table
        from whybox.cli.request import Request

        output.check_places({"--html": html, "--csv": csv}, [data, model])
        setting = load_setting(load_table(data, reading), target, model, trust, task, seed)
        asked = Request(threshold=threshold, positive=positive, one_hot=one_hot)
        report = whole.rulebook(setting, asked, max_rules, max_conditions, seed)
    report.deliver(as_json, html, csv, notices)


@app.command()
@with_reading_flags
def audit(
    data: flags.Data,
    groups: Annotated[str, option(None, "COLUMN", "The column that gives each row's group.")],
    favourable: Annotated[str, option(None, "CLASS", "The decision that a person wants.")],
    target: flags.Target = None,
    min_rows: Annotated[int, option(None, "N", "A smaller group is not measured.")] = 30,
    explained: Annotated[
        int, option(None, "N", "The unfavourable decisions to explain in each group.")
    ] = 50,
    one_hot: flags.OneHot = None,
    model: flags.Model = "rf",
    unseen: Annotated[
        bool, option(flags.MODEL, "", "Train without the column of --groups.", "--unseen")
    ] = False,
    trust: flags.Trust = None,
    task: flags.Task = None,
    seed: flags.Seed = 0,
    threshold: flags.Threshold = None,
    positive: flags.Positive = None,
    margin: flags.Margin = None,
    immutable: flags.Immutable = None,
    increase_only: flags.IncreaseOnly = None,
    decrease_only: flags.DecreaseOnly = None,
    ordered: flags.Ordered = None,
    ranges: flags.Ranges = None,
    step: flags.Step = None,
    cost: flags.Cost = None,
    max_changes: flags.MaxChanges = None,
    as_json: flags.Json = False,
    html: flags.Page = None,
    csv: Annotated[Path | None, option(OUTPUT, "FILE", "Also write a line a group.")] = None,
    jobs: flags.Jobs = 1,
    **reading: Any,
) -> None:
    """Measure how the model treats each group. It draws no legal conclusion.

    \b
    Examples:
      whybox audit compas --groups race --favourable Medium-Low
      whybox audit loans.csv --model model.skops --groups region --favourable repaid \\
          --immutable age --html audit.html
    """
    with reporting() as notices:
        from whybox.cli import output, whole
        from whybox.cli.loading import load_setting, load_table
        from whybox.cli.request import Request

        output.check_places({"--html": html, "--csv": csv}, [data, model])
        table = load_table(data, reading)
        hidden = table.column(groups) if unseen else None
        setting = load_setting(table, target, model, trust, task, seed, id_column=hidden)
        asked = Request(
            threshold=threshold, positive=positive, one_hot=one_hot, to=favourable, margin=margin,
            immutable=immutable, increase_only=increase_only, decrease_only=decrease_only,
            ordered=ordered, range=ranges, step=step, cost=cost, max_changes=max_changes,
        )  # fmt: skip
        report = whole.audit(setting, asked, groups, min_rows, explained, seed, jobs)
    report.deliver(as_json, html, csv, notices)


@app.command()
@with_reading_flags
def consensus(
    data: flags.Data,
    target: flags.Target = None,
    method: Annotated[
        str,
        option(
            None,
            "NAME",
            "How to combine the explainers: faithful, wisca, arithmetic, geometric, harmonic, "
            "voting or relative_position.",
        ),
    ] = "faithful",
    model: flags.Model = "rf",
    trust: flags.Trust = None,
    task: flags.Task = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    **reading: Any,
) -> None:
    """Rank the columns by how much they matter to the model, with a panel of explainers.

    \b
    Examples:
      whybox consensus wine
      whybox consensus loans.csv --target outcome --model xgb --json
    """
    with reporting():
        from whybox.cli.loading import load_setting, load_table
        from whybox.cli.ranking import check_method, rank

        check_method(method)
        setting = load_setting(load_table(data, reading), target, model, trust, task, seed)
        result = rank(setting, method, seed, as_json)
    show(result)


@app.command()
@with_reading_flags
def cluster(
    data: flags.Data,
    labels: Annotated[
        str | None, option(None, "COLUMN", "Explain the clusters that this column gives.")
    ] = None,
    clusters: Annotated[int | None, option(None, "K", "Or find K clusters in the data.")] = None,
    leaves: Annotated[
        int | None, option(None, "N", "With --labels: the number of rules; one a label by default.")
    ] = None,
    refine: Annotated[
        bool, option(None, "", "With --labels: refit the cuts for agreement.", "--refine")
    ] = False,
    as_json: flags.Json = False,
    **reading: Any,
) -> None:
    """Describe clusters with a small tree of rules (SpEx).

    \b
    Examples:
      whybox cluster iris --labels species
      whybox cluster customers.csv --clusters 4 --json
    """
    with reporting():
        from whybox.cli.clustering import describe_clusters
        from whybox.cli.loading import load_table

        table = load_table(data, reading)
        result = describe_clusters(table, labels, clusters, leaves, refine, as_json)
    show(result)


@app.command(context_settings={"ignore_unknown_options": True})
def reproduce(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...",
            help="Studies, tables or figures; all by default. Other flags go to Snakemake.",
        ),
    ] = None,
    quick: Annotated[bool, option(None, "", "Small sizes, for a first run.", "--quick")] = False,
    cores: Annotated[int | None, option(None, "N", "How many to use; all by default.")] = None,
    configfile: Annotated[
        list[Path] | None, option(None, "FILE", "Your config, merged over the built-in one.")
    ] = None,
) -> None:
    """Run the benchmark, and write its tables and figures to ./results.

    \b
    Examples:
      whybox reproduce --quick
      whybox reproduce lore spex --cores 8
      whybox reproduce rules --configfile my_data.yaml --dry-run
    """
    with reporting():
        from whybox.cli.reproducing import run_workflow

        run_workflow(targets or [], quick, cores, configfile or [])
