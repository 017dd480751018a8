from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from whybox import InputError
from whybox.bench.validation import check_config

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"lore": {"generatoins": 5}}, "Unknown key 'generatoins'. Did you mean 'generations'?"),
        ({"lore": {"datasets": ["germen"]}}, "Did you mean 'german'? Choices: adult,"),
        ({"rules": {"models": ["forest"]}}, "Unknown model 'forest'"),
        ({"lore": {"distance": "euclid"}}, "Choices: neuclid, minmax, cosine"),
        ({"rules": {"precision": 95}}, "rules.precision: 95 is greater than"),
        ({"lore": {"datasets": ["bike"]}}, "bike has a numeric target"),
        ({"datasets": {"mine": {"path": "mine.csv"}}}, "datasets.mine: give `path` and `target`"),
        ({"datasets": {"german": {"rows": 100}}}, "`rows` does not go with `bundled`"),
        ({"models": {"rf": {"params": {"depth": 3}}}}, "models.rf: Unknown parameter"),
        ({"methods": {"rules": {"lore": "examples/methods/stump.py:Stump"}}}, "'lore' is taken"),
        ({"methods": {"rules": {"mine": "nowhere.py:Mine"}}}, "no file nowhere.py"),
        ({"run": "published"}, "kept for the committed results"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(config, message, monkeypatch):
    monkeypatch.chdir(ROOT)
    merged = yaml.safe_load(Path("config/config.yaml").read_text())
    update_config(merged, yaml.safe_load(Path("config/published.yaml").read_text()))
    update_config(merged, config)
    with pytest.raises(InputError) as refusal:
        check_config(merged, ROOT / "workflow/schemas")
    assert message in str(refusal.value)
