from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from whybox.cli.commands import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the CLI in a scratch folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def loans():
    return Path(__file__).parents[2] / "examples" / "own_data" / "loans.csv"


@pytest.fixture
def people(tmp_path):
    """A table that is also people.csv in the scratch folder."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": np.arange(200),
            "joined": rng.choice(["2024-01-05", "2024-02-06"], 200),
            "age": rng.integers(18, 80, 200),
            "score": rng.normal(size=200).round(2),
            "plan": rng.choice(["basic", "plus", "None"], 200),
            "zone": rng.integers(1, 4, 200),
        }
    )
    table["y"] = ((table["age"] > 45) & (table["plan"] != "None")).astype(int)
    table.to_csv(tmp_path / "people.csv", index=False)
    return table
