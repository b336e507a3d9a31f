import numpy as np

from svmviz.analysis.metrics import roc
from svmviz.figures.roc import threshold_near


def test_each_point_of_the_curve_is_reached_by_a_short_threshold():
    f = np.array([-1.23456, -0.31234, 0.21234, 0.23456, 1.87654])
    curve = roc(np.array([False, True, False, True, True]), f)
    points = list(zip(curve.false_positive_rates, curve.true_positive_rates, strict=True))
    thresholds = [threshold_near(curve, *point) for point in points]
    assert [curve.at(threshold) for threshold in thresholds] == points
    assert thresholds == [1.89, 1, 0.22, 0, -1, -1.24]
