import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from svmviz.data.dataset import DataError
from svmviz.data.split import fold_numbers, sample, split

labels = st.lists(st.sampled_from("cab"), min_size=1, max_size=60).map(np.array)


@given(labels, st.floats(0, 0.99), st.integers(0, 9))
def test_a_split_is_a_sorted_stratified_partition(y, test_size, seed):
    train, test = split(y, test_size, seed)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert list(train) == sorted(train)
    assert list(test) == sorted(test)
    for label in set(y):
        assert label in y[train]
        assert abs((y[test] == label).sum() - test_size * (y == label).sum()) <= 1


@given(labels, st.integers(1, 70))
def test_a_sample_keeps_every_class_in_proportion(y, count):
    rows = sample(y, count)
    assert rows.tolist() == sorted(set(rows.tolist()))
    for label in set(y):
        wanted = min(1, count / len(y)) * (y == label).sum()
        assert max(1, wanted - 1) <= (y[rows] == label).sum() <= wanted + 1


def test_rounding_does_not_add_up_over_classes():
    assert len(split(np.repeat(range(10), 5), 0.3, 0)[1]) == 15
    assert len(split(np.repeat(range(10), 5), 0, 0)[1]) == 0


def test_chosen_rows_stay_in_training():
    y = np.repeat([0, 1], 10)
    assert all(3 in split(y, 0.8, seed, always_train=(3,))[0] for seed in range(20))


@pytest.mark.parametrize("test_size", [-0.1, 1, np.nan])
def test_an_impossible_share_is_refused(test_size):
    with pytest.raises(DataError, match="test share"):
        split(np.array([0, 1]), test_size, 0)


@pytest.mark.filterwarnings("ignore:The least populated class")
@given(labels, st.integers(2, 6))
def test_unseeded_folds_are_those_of_scikit_learn(y, count):
    y = np.append(y, ["a"] * count)
    numbers = fold_numbers(y, count)
    for number, (_, held_out) in enumerate(StratifiedKFold(count).split(y, y)):
        assert np.array_equal(np.flatnonzero(numbers == number), held_out)


def test_seeded_folds_are_shuffled_and_still_stratified():
    y = np.repeat([0, 1], [40, 10])
    numbers = fold_numbers(y, 5, seed=0)
    assert not np.array_equal(numbers, fold_numbers(y, 5))
    assert [np.bincount(y[numbers == k]).tolist() for k in range(5)] == [[8, 2]] * 5
