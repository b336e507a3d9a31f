"""Files that students really bring, read with no option."""

import numpy as np
import pytest
from sklearn.svm import SVC

from svmviz.data.reader import read_table, read_test_table


@pytest.mark.parametrize(
    ("name", "shape", "label", "classes"),
    [
        ("ex6data1.mat", (51, 2), "y", 2),
        ("ex6data2.mat", (863, 2), "y", 2),
        ("ex6data3.mat", (211, 2), "y", 2),
        ("spamTrain.mat", (4000, 1899), "y", 2),
        ("spamTest.mat", (1000, 1899), "ytest", 2),
        ("ex2data2.txt", (118, 2), "column 3", 2),
        ("heart_scale", (270, 13), "label", 2),
        ("banana.csv", (5300, 2), "column 3", 2),
        ("iris.data", (150, 4), "column 5", 3),
        ("mixture.txt", (200, 2), "y", 2),
        ("penguins.csv", (342, 5), "species", 3),
        ("breast_cancer_data.csv", (569, 30), "diagnosis", 2),
        ("Social_Network_Ads.csv", (400, 2), "Purchased", 2),
        ("winequality-red-decimal-comma.csv", (1599, 11), "quality", 6),
        ("watermelon3.0-gbk.csv", (17, 2), "好瓜", 2),
        ("diabetes.arff", (768, 8), "class", 2),
        ("Raisin_Dataset.xlsx", (900, 7), "Class", 2),
        ("promoters.csv", (106,), "class", 2),
    ],
)
def test_shape_and_label(real_data, name, shape, label, classes):
    table = read_table((real_data / name).read_bytes())
    assert (table.X.shape, table.label_name, len(set(table.y))) == (shape, label, classes)
    assert table.y.dtype.kind in "iU"
    assert table.is_text or (table.X.dtype == np.float64 and table.X.flags.c_contiguous)


def test_course_answer(real_data):
    table = read_table(real_data / "ex6data1.mat")
    model = SVC(kernel="linear").fit(table.X, table.y)
    assert model.coef_[0] == pytest.approx([1.4067, 2.1332], abs=0.01)


def test_libsvm_answer(real_data):
    table = read_table(real_data / "heart_scale")
    assert (SVC(gamma=1 / 13).fit(table.X, table.y).predict(table.X) == table.y).sum() == 234


def test_held_out_sets(real_data):
    assert read_table(real_data / "ex6data3.mat").X_validation.shape == (200, 2)
    spam = read_table(real_data / "spamTrain.mat")
    assert read_test_table(real_data / "spamTest.mat", spam).X.shape == (1000, 1899)
