import pandas as pd
import pytest

from whybox.bench.studies.inspection.run import planted_records
from whybox.bench.studies.inspection.tables import inspection_planted


@pytest.mark.slow
def test_planted_truths_are_found_and_a_table_that_takes_none_is_counted(tmp_path):
    records = planted_records({"name": "german", "bundled": "german"}, 1000, 1, 1, 0)
    assert not records["failure"].any()
    ours = records.query("method == 'whybox'").set_index("planted")["reported"]
    assert ours[["interaction", "step", "changed threshold", "weak segment"]].all()
    (path := tmp_path / "a.csv").write_text("a,y\n" + "1,0\n2,1\n3,1\n" * 20)
    narrow = planted_records({"name": "narrow", "path": str(path), "target": "y"}, 200, 1, 1, 0)
    said = inspection_planted(pd.concat([records, narrow], ignore_index=True)).to_markdown("", "")
    assert "| interaction | whybox | 1 of 1 |" in said and "fewer than 4 columns" in said
