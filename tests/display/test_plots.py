import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

import whybox

X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a\x01", "b\x0b\x1b"])


def model(rows):
    return np.where(rows.iloc[:, 0] > 0, "yes\x02", "no")


@pytest.mark.parametrize(
    "result",
    [
        lambda: whybox.consensus(model, X, model(X), explainers=["permutation", "counterfactual"]),
        lambda: whybox.decision_boundary(model, X),
        lambda: whybox.trace(model, X, X.iloc[0]),
        lambda: whybox.SpEx().fit(X, model(X)),
    ],
    ids=["consensus", "boundary", "trace", "spex"],
)
def test_control_characters_in_a_name_leave_an_svg_well_formed(result):
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        result().plot().savefig(file, format="svg")
    assert "a\\x01" in "".join(ElementTree.fromstring(file.getvalue()).itertext())
