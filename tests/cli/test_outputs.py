"""Nothing is lost, changed or disclosed on the way out."""

import json
import os
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

from whybox.core.atomic import replacing

EXPLAIN = ("explain", "--target", "y", "--model", "lr", "--row", "0-3")
QUICK = (*EXPLAIN, "--method", "counterfactuals")


@pytest.mark.parametrize("name", ["~/people.csv", "new/../people.csv", "soft.csv", "hard.csv"])
def test_an_output_never_replaces_an_input_or_another_output(run, people, monkeypatch, name):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("soft.csv").symlink_to("people.csv")
    Path("hard.csv").hardlink_to("people.csv")
    for flags in (
        ("people.csv", "--csv", name),
        (name, "--html", "people.csv"),
        ("german", "--reference", name, "--counterfactuals-csv", "people.csv"),
        ("german", "--model", name, "--csv", "people.csv"),
        ("german", "--csv", name, "--html", "people.csv"),
    ):
        assert "would overwrite" in run(*EXPLAIN, *flags, status=2).stderr


def test_an_output_goes_through_a_link_and_keeps_its_permissions(run, people):
    Path("real.csv").touch()
    Path("real.csv").chmod(0o640)
    Path("link.csv").symlink_to("real.csv")
    run(*QUICK, "people.csv", "--csv", "link.csv")
    assert Path("link.csv").is_symlink() and len(pd.read_csv("real.csv")) == 4
    assert Path("real.csv").stat().st_mode & 0o777 == 0o640


def test_a_replacement_is_private_while_it_is_written_and_is_new_after(tmp_path):
    (path := tmp_path / "out").touch(0o600)
    os.utime(path, (0, 0))
    with replacing(path) as scratch:
        scratch.write_text("secret")
        assert scratch.stat().st_mode & 0o077 == 0
    assert path.read_text() == "secret" and path.stat().st_mtime > 0


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("ids", [["1.10", "1.1", "12E3", "1,000"], ["007", "NA", "A7", "true"]])
def test_ids_come_out_as_typed(run, people, suffix, ids):
    table = people.assign(id=[*ids, *map(str, range(196))])
    getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(f"d.{suffix}", index=False)
    files = ("--csv", "rows.csv", "--counterfactuals-csv", "ways.csv")
    said = run(*QUICK, f"d.{suffix}", "--id", "id", "--json", *files)
    assert [e["id"] for e in json.loads(said.stdout)] == ids
    for name in files[1::2]:
        assert list(pd.read_csv(name, dtype=str, na_filter=False)["id"].unique()) == ids


@pytest.mark.parametrize(
    ("stored", "expected"), [(lambda n: Decimal(f"{n}.10"), "0.10"), (lambda n: n + 7, 7)]
)
def test_ids_that_are_stored_as_numbers(run, people, stored, expected):
    people.assign(id=list(map(stored, range(200)))).to_parquet("d.parquet")
    assert json.loads(run(*QUICK, "d.parquet", "--id", "id", "--json").stdout)[0]["id"] == expected


@pytest.mark.parametrize("command", [EXPLAIN, ("rulebook", "--target", "y", "--model", "lr")])
def test_a_page_repeats_no_notice_that_quotes_a_cell(run, people, command):
    names = [*(f"person {n}" for n in range(198)), "Ann O'Lee", "ann o'lee"]
    people.assign(name=names).to_csv("people.csv", index=False)
    assert "Lee" in run(*command, "people.csv", "--html", "page.html").stderr
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Lee" not in page and "set aside" in page
