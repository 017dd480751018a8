"""The intervals of a calibration plot, against scipy's."""

import numpy as np
import pytest
from scipy import stats

from whybox.inspection.quality import Quality, _calibration

SCORES = np.linspace(0, 1, 80)


def test_a_share_has_clopper_and_pearsons_interval_at_0_and_1_too():
    hits = [0, 1, 11, 20]
    true = np.concatenate([np.arange(20) < count for count in hits]).astype(float)
    limits = Quality(80, {}, "refused", _calibration(SCORES, true)).limits()
    expected = [stats.binomtest(count, 20).proportion_ci() for count in hits]
    assert limits == pytest.approx(np.transpose(expected))


def test_a_mean_outcome_has_a_t_interval():
    true = np.random.default_rng(0).normal(SCORES)
    limits = Quality(80, {}, None, _calibration(SCORES, true)).limits()
    expected = stats.ttest_1samp(true.reshape(4, 20), 0, axis=1).confidence_interval()
    assert limits == pytest.approx(np.array(expected))
