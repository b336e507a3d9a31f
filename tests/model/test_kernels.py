import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import chi2_kernel, polynomial_kernel, rbf_kernel

from svmviz.data.builtin import BUILT_IN
from svmviz.data.generators import MOTIF
from svmviz.model.inputs import MAX_LANDMARKS, choose_landmarks
from svmviz.model.kernels import GRAMS, gram
from svmviz.model.settings import KERNELS, Settings
from svmviz.model.strings import heaviest_substrings
from svmviz.model.train import train


def test_every_kernel_has_a_gram():
    assert GRAMS.keys() == KERNELS.keys()


def test_the_course_example():
    K = gram(np.array([[1.0, 2, 1]]), np.array([[0.0, 4, -1]]), Settings(sigma=2))
    assert K.item() == pytest.approx(0.324652, abs=1e-6)


def test_numeric_kernels_match_scikit_learn():
    A, B = np.random.default_rng(0).normal(size=(2, 300, 3)).clip(0)
    expected = {
        "gaussian": rbf_kernel(A, B, gamma=2),
        "chi2": chi2_kernel(A, B, gamma=2),
        "polynomial": polynomial_kernel(A, B, degree=3, gamma=1, coef0=1),
    }
    for kernel, K in expected.items():
        assert np.allclose(gram(A, B, Settings(kernel=kernel)), K)


def test_a_narrow_gaussian_keeps_its_digits_on_wide_data():
    X = np.array([[0.0], [1e6], [1e6 + 0.01]])
    assert gram(X, X, Settings(sigma=0.01))[1, 1:] == pytest.approx([1, np.exp(-0.5)])


def test_the_string_kernel_matches_scikit_learn():
    texts = np.array(["abcabc", "bcab", "好瓜好瓜", "ab", ""], dtype=object)
    counts = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), use_idf=False).fit_transform(
        texts
    )
    K = gram(texts[:3], texts, Settings(kernel="string"))
    assert np.allclose(K, (counts[:3] @ counts.T).toarray())


@pytest.mark.parametrize("rows", [200, 4_100])
def test_the_planted_motif_weighs_most(rows):
    data = BUILT_IN["dna"].load(rows, 0, 0)
    model = train(data.X, data.y, Settings(kernel="string", degree=4))
    assert model.converged
    assert np.allclose(model.scores(data.X), model.train_scores)
    assert all(text in MOTIF and weight > 0 for text, weight in heaviest_substrings(model, 0, 2))


def test_landmarks_are_a_linear_svm_on_similarities(moons):
    X, y = moons()
    model = train(X, y, Settings(kernel="landmarks", n_landmarks=12))
    features = rbf_kernel(X, X[model.landmarks], gamma=2)
    assert np.allclose(model.coefficients, train(features, y, Settings(kernel="linear")).weights)


def test_the_choice_of_landmarks(moons):
    X, _ = moons(1_200)
    few, more, most = (set(choose_landmarks(X, Settings(n_landmarks=n))) for n in (5, 30, None))
    assert (len(few), len(more), len(most)) == (5, 30, MAX_LANDMARKS)
    assert few < more < most
    assert choose_landmarks(X[:9], Settings(n_landmarks=30)).tolist() == list(range(9))
    assert len(choose_landmarks(np.zeros((9, 2)), Settings(n_landmarks=4))) == 4


def test_very_many_rows_get_fewer_landmarks_unless_more_are_asked_for():
    X = np.random.default_rng(0).normal(size=(100_000, 1))
    assert len(choose_landmarks(X[:25_000], Settings())) == MAX_LANDMARKS
    assert len(choose_landmarks(X, Settings())) == 250
    assert len(choose_landmarks(X, Settings(n_landmarks=300))) == 300
