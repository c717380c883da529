"""Fit a classifier to the company's own filing, and let cross-validation say when it may be trusted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from logospot_ops.senders.classifier import BITS, Classifier, Opinion, Runs

FOLDS = 5
RIGHT_WHEN_SURE = 0.95


def fit_classifier(letters: Sequence[Runs], departments: Sequence[str]) -> tuple[Classifier, list[Opinion]]:
    """Also returns its opinion of each letter from when it was fitted without that letter."""
    starts, columns = np.cumsum([0, *map(len, letters)]), np.concatenate(letters)
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(letters), 1 << BITS))
    rarities = TfidfTransformer().fit(counts)
    features, truth = rarities.transform(counts), np.array(departments)

    guesses, leads = np.full_like(truth, ""), np.zeros(len(truth))
    for known, held_out in KFold(FOLDS, shuffle=True, random_state=0).split(features):
        if len(set(truth[known])) > 1:
            names, weights = _fitted(features[known], truth[known])
            scores = features[held_out] @ weights[:-1] + weights[-1]
            guesses[held_out], leads[held_out] = names[scores.argmax(axis=1)], np.diff(np.sort(scores))[:, -1]
    lead = _sure_lead(leads, guesses == truth)
    names, weights = _fitted(features, truth)
    classifier = Classifier(names, rarities.idf_.astype(np.float16), weights.astype(np.float16), lead)
    return classifier, [
        Opinion(str(guess), bool(each >= lead)) for guess, each in zip(guesses, leads, strict=True)
    ]


def _fitted(features: csr_matrix, truth: NDArray[np.str_]) -> tuple[NDArray[np.str_], NDArray[np.float64]]:
    """The departments, and weights as in Classifier."""
    model = LinearSVC(class_weight="balanced", random_state=0, tol=0.01).fit(features, truth)
    weights = np.column_stack([model.coef_, model.intercept_]).T
    return model.classes_, np.hstack([-weights, weights]) if len(model.classes_) == 2 else weights


def _sure_lead(leads: NDArray[np.float64], is_right: NDArray[np.bool_]) -> float:
    """The least lead from which nearly all guesses were right, with one more miss assumed."""
    order = np.argsort(-leads)
    shares = np.cumsum(is_right[order]) / np.arange(2, len(order) + 2)
    return float(leads[order][(shares >= RIGHT_WHEN_SURE) & is_right[order]].min(initial=np.inf))
