"""Write loans.csv: made-up loans, saved as a European spreadsheet would save them."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 400
rng = np.random.default_rng(0)

income = (rng.lognormal(8.0, 0.4, ROWS) / 10).round() * 10
amount = rng.integers(10, 300, ROWS) * 100
late = rng.poisson(0.7, ROWS)
collateral = rng.choice(["None", "Car", "House"], ROWS, p=[0.5, 0.3, 0.2])
# Only these four columns matter, so an explanation can be checked against them.
risk = amount / income / 3 + 0.9 * late + 1.2 * (collateral == "None") + rng.normal(0, 0.3, ROWS)

loans = pd.DataFrame(
    {
        "loan id": np.arange(70001, 70001 + ROWS),
        "applied": pd.date_range("2024-01-01", periods=ROWS, freq="12h").strftime("%d.%m.%Y"),
        "age": rng.integers(19, 71, ROWS),
        "region": rng.choice(["Zürich", "Genève", "Bern ", "Ticino"], ROWS),
        "branch": rng.choice([11, 12, 31], ROWS),
        "income": np.where(rng.random(ROWS) < 0.04, np.nan, income),
        "amount": amount,
        "rate %": rng.uniform(2.5, 9.5, ROWS).round(2),
        "late payments": late,
        "collateral": collateral,
        "outcome": np.where(risk > 3.4, "refused", "approved"),
    }
)
table = loans.to_csv(
    sep=";", decimal=",", na_rep="?", float_format="%g", index=False, lineterminator="\r\n"
)
title = "Loan applications 2024 (made up)\r\n\r\n"
Path(__file__).with_name("loans.csv").write_text(title + table, encoding="cp1252", newline="")
