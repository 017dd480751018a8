"""What a job is given, and which packages' versions it depends on."""

import numpy as np
import pandas as pd
import pytest

from whybox import InputError
from whybox.bench.digests import addresses_in, source_files, versions
from whybox.bench.files import write_model
from whybox.bench.jobs import call
from whybox.bench.models.trained import TrainedModel, train_black_box

TRAIN = "whybox.bench.models.trained.train_black_box"
IRIS = {"name": "iris", "bundled": "iris"}


def packages(*arguments, plugins=()):
    names = versions(*addresses_in(list(arguments), plugins))
    return {name.lower().removesuffix("-cpu") for name in names}


@pytest.mark.parametrize(
    ("entry", "libraries"),
    [
        ({"kind": "rf"}, set()),
        ({"kind": "xgb"}, {"xgboost"}),
        ({"kind": "ann"}, {"torch"}),
        ({"estimator": "lightgbm.LGBMClassifier"}, {"lightgbm"}),
        ({"file": "model.skops"}, {"xgboost", "torch", "lightgbm"}),
    ],
)
def test_training_depends_on_its_own_models_library_alone(entry, libraries):
    used = packages(TRAIN, IRIS, {"name": "mine", **entry}, plugins=["lightgbm.LGBMClassifier"])
    assert used & {"xgboost", "torch", "lightgbm", "shap", "matplotlib", "openpyxl"} == libraries
    assert {"python", "numpy", "pandas", "scikit-learn"} <= used


def test_a_package_that_is_imported_late_counts(tmp_path):
    assert "shap" in packages("whybox.bench.studies.attributions.run.attribution_records")
    assert "openpyxl" in packages(TRAIN, {"name": "mine", "path": "mine.xlsx"})
    (tmp_path / "beside.py").write_text("import importlib\nimportlib.import_module('deap.base')\n")
    (tmp_path / "mine.py").write_text("def method():\n    import beside, xgboost\n")
    address = f"{tmp_path}/mine.py:method"
    assert packages({"address": address}, plugins=[address]) == {"python", "xgboost", "deap"}


def test_packages_outside_the_environment_are_not_read_as_the_users_code(tmp_path, monkeypatch):
    own, shared = tmp_path / "project", tmp_path / "cluster"
    (shared / "shared_tools-1.0.dist-info").mkdir(parents=True)
    (shared / "shared_tools.py").touch()
    own.mkdir()
    (own / "own_method.py").write_text("import json, own_parts, shared_tools\n")
    (own / "own_parts.py").touch()
    for folder in (own, shared):
        monkeypatch.syspath_prepend(folder)
    assert source_files("own_method:method") == {own / "own_method.py", own / "own_parts.py"}


def test_a_job_gives_its_models_the_roles_that_training_never_saw(tmp_path):
    trained = train_black_box(IRIS, {"name": "lr", "kind": "lr"}, 0)
    write_model(trained, tmp_path / "lr.pickle", made_by="")

    def run(columns):
        job = {"function": "copy.copy", "arguments": {"roles": {"immutable": columns}}}
        return call(job, {"trained": [tmp_path / "lr.pickle"]})

    (given,) = run([first := trained.data.X.columns[0]])
    assert given.data.immutable == (first,) and trained.data.immutable == ()
    with pytest.raises(InputError, match="nowhere"):
        run(["nowhere"])


def test_a_model_fitted_elsewhere_has_no_quality_without_rows_that_it_never_saw():
    own = train_black_box(IRIS, {"name": "lr", "kind": "lr"}, 0)
    given = TrainedModel(own.data, own.train, own.test, "given", own.model, entry={"file": "m"})
    known, unknown = (pd.DataFrame(case.quality()) for case in (own, given))
    assert (known["accuracy"] > 0.8).all() and "undefined" not in known
    assert np.isnan(unknown[["accuracy", "balanced_accuracy"]]).all(axis=None)
    assert unknown["undefined"].str.contains("fitted elsewhere").all()
