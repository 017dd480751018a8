import json

import pandas as pd
import pytest

from whybox.bench.report.tables import claims as claims_table
from whybox.bench.statistics.claims import Judge
from whybox.display.style import panels
from whybox.display.table import Table

MARKUP = "<script>x</script> ![a](http://127.0.0.1/a.png) é_$&%#{}"


@pytest.fixture
def make_run(tmp_path):
    """Write a small run's files, and return the arguments that publish and verify take."""

    def make(name="full", score=0.5, cpu=1.0, beans="b" * 64, seed=0, note=MARKUP):
        folder = tmp_path / "results" / name
        for kind in ("tables", "figures"):
            (folder / kind).mkdir(parents=True, exist_ok=True)
        pooled = 0.7 if beans else 0.9
        scores = pd.DataFrame(
            [
                ["iris", "cart", score, cpu, note],
                ["iris", "imm", None, cpu, ""],
                ["beans", "cart", 0.8 if beans else None, cpu, "" if beans else "not run"],
                ["all", "cart", pooled, cpu, ""],
            ],
            columns=["dataset", "method", "score", "cpu_seconds", "note"],
        )
        claims = [
            Judge("spex", "paper").mean("It wins", "gain", pd.Series([pooled] * 9), above=0),
            Judge("geometry", "ours").mean(
                MARKUP, "gain", pd.Series([-1.52e-4, -1.48e-4, None]), above=0, bounds=None
            ),
        ]
        contents = [{"name": "plot", "kind": "figures", "study": "spex"}]
        for table_name, study, table in [
            ("scores", "spex", Table(scores)),
            ("claims", "summary", claims_table(pd.DataFrame(claims))),
        ]:
            stem = folder / "tables" / table_name
            stem.with_suffix(".csv").write_text(table.to_csv())
            stem.with_suffix(".md").write_text(table.to_markdown("Title", MARKUP))
            stem.with_suffix(".tex").write_text(table.to_latex("Title", MARKUP, table_name))
            contents.insert(
                2 * (study == "spex"), {"name": table_name, "kind": "tables", "study": study}
            )
        for suffix in ("png", "pdf"):
            panels(1, 1)[0].savefig(folder / f"figures/plot.{suffix}", dpi=10)
        config = {"run": name, "seed": seed, "methods": {}, "studies": ["spex", "geometry"]}
        run = {
            "format": "whybox.run",
            "version": 1,
            "config": config | {"spex": {}, "geometry": {}},
            "versions": {"numpy": "2.0"},
            "datasets": {
                "iris": {"studies": ["spex"], "source": "bundled", "sha256": "a" * 64},
                "beans": {"studies": ["spex"], "source": "beans.csv", "sha256": beans},
            },
        }
        (folder / "run.json").write_text(json.dumps(run))
        return {
            "run": folder / "run.json",
            "contents": [
                item | {"section": item["study"], "about": "", "title": MARKUP, "caption": MARKUP}
                for item in contents
            ],
            "published": str(tmp_path / "results/published"),
            "data_dir": str(tmp_path / "my_data"),
        }

    return make
