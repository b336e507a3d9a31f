"""Files that students bring, and the answers that scikit-learn and the textbooks give."""

import pytest

AS_PUBLISHED = "--test-size 0 --scale none"
FILES = {  # rows, features, classes, label
    "ex6data1.mat": (51, 2, 2, "y"),
    "ex6data2.mat": (863, 2, 2, "y"),
    "ex6data3.mat": (211, 2, 2, "y"),
    "spamTest.mat": (1000, 1899, 2, "ytest"),
    "ex2data2.txt": (118, 2, 2, None),
    "heart_scale": (270, 13, 2, None),
    "banana.csv": (5300, 2, 2, None),
    "iris.data": (150, 4, 3, None),
    "mixture.txt": (200, 2, 2, "y"),
    "penguins.csv": (344, 7, 3, "species"),
    "breast_cancer_data.csv": (569, 30, 2, "diagnosis"),
    "Social_Network_Ads.csv": (400, 3, 2, "Purchased"),
    "winequality-red-decimal-comma.csv": (1599, 11, 6, "quality"),
    "watermelon3.0-gbk.csv": (17, 8, 2, "好瓜"),
    "diabetes.arff": (768, 8, 2, "class"),
    "Raisin_Dataset.xlsx": (900, 7, 2, "Class"),
    "promoters.csv": (106, 1, 2, "class"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_file_trains_with_no_option(facts, real_data, name):
    found, (*shape, label) = facts("train", real_data / name), FILES[name]
    assert [found["rows"], len(found["features"]), len(found["classes"])] == shape
    assert label in (None, found["label"])
    assert found["converged"]


def test_the_outlier_of_exercise_6(facts, real_data):
    soft, hard = (
        facts("train", real_data / "ex6data1.mat", f"--kernel linear --C {C} --test-size 0")
        for C in (1, 100)
    )
    assert (soft["train_accuracy"], soft["test_accuracy"]) == (50 / 51, None)
    assert [*soft["weights"][0], *soft["intercepts"]] == pytest.approx(
        [1.4067, 2.1332, -10.345], 1e-3
    )
    assert (hard["train_accuracy"], hard["support_vectors"]) == (1, 3)
    assert [*hard["weights"][0], *hard["intercepts"]] == pytest.approx(
        [4.6838, 13.096, -53.157], 1e-3
    )


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("ex6data2.mat", "--sigma 0.1", {"train_accuracy": 854 / 863, "objective": 116.61}),
        (
            "heart_scale",
            f"--sigma {6.5**0.5}",
            {"objective": 100.8773, "support_vectors": 132, "train_accuracy": 234 / 270},
        ),
        ("mixture.txt", "--kernel linear --C 10000", {"train_accuracy": 0.73}),
        ("mixture.txt", f"--sigma {0.5**0.5}", {"train_accuracy": 0.84}),
    ],
)
def test_published_results(facts, real_data, name, flags, expected):
    found = facts("train", real_data / name, flags, AS_PUBLISHED)
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=5e-5)


def test_spam_with_its_test_file(facts, real_data):
    files = real_data / "spamTrain.mat", "--test", real_data / "spamTest.mat"
    found = facts("train", *files, "--kernel linear --C 0.1")
    assert (found["rows"], len(found["features"])) == (4000, 1899)
    assert (found["train_accuracy"], found["test_accuracy"]) == (0.99825, 0.989)


def test_tuning_on_the_files_own_validation_set(facts, real_data):
    found = facts("tune", real_data / "ex6data3.mat", "--grid ng")
    assert [(best["C"], best["sigma"]) for best in found["best"]] == [(1, 0.1), (1, 0.3), (3, 0.1)]
    assert found["best_accuracy"] == found["test_accuracy"] == 193 / 200
    assert (found["rows"], found["held_out"], found["folds"]) == (211, "validation", None)
    assert facts("tune", real_data / "ex6data3.mat", "--cv 3 --Cs 1 --sigmas 1")["folds"] == 3


def test_promoters_leaving_one_out(facts, real_data, tmp_path):
    header, *rows = (real_data / "promoters.csv").read_text().splitlines()
    train, test, right = tmp_path / "train.csv", tmp_path / "test.csv", 0
    for place, row in enumerate(rows):
        train.write_text("\n".join([header, *rows[:place], *rows[place + 1 :]]))
        test.write_text(f"{header}\n{row}")
        right += facts("train", train, "--test", test, "--degree 5")["test_accuracy"]
    assert right == 104
