"""Softmax regression over named features, in the form that the ruling stores."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from claimcourt.corpora.embedding import Vectors
from claimcourt.provenance.record import MILLION, millionths

Weights = dict[str, dict[str, int]]  # feature -> outcome -> millionths

_IMPOSSIBLE = -1e3


@dataclass(frozen=True)
class Sample:
    features: Mapping[str, SupportsFloat]
    target: Mapping[str, float]  # each outcome's chance, or 1 for each of several of which one is right
    possible: Collection[str]
    weight: float = 1.0


def fit(samples: Sequence[Sample], outcomes: Sequence[str], prior: Weights, stiffness: float) -> Weights:
    """The weights of least cross-entropy, pulled towards `prior` so that a few samples move them only a little.

    Not scikit-learn's, which can neither pull towards a prior nor rule out an outcome for one sample.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax, logsumexp

    samples = [sample for sample in samples if set(sample.target) <= set(sample.possible)]
    if not samples:
        return prior
    names = sorted({*prior, *(name for sample in samples for name in sample.features)})
    features = np.array([[float(sample.features.get(name, 0)) for name in names] for sample in samples])
    targets = np.array([[sample.target.get(outcome, 0) for outcome in outcomes] for sample in samples])
    barred = _IMPOSSIBLE * np.array([[outcome not in sample.possible for outcome in outcomes] for sample in samples])
    is_any_of = targets.sum(1, keepdims=True) >= 2
    shares = np.array([[sample.weight] for sample in samples])
    start = np.array([[prior.get(name, {}).get(outcome, 0) / MILLION for outcome in outcomes] for name in names])

    def loss_and_gradient(flat: Vectors) -> tuple[float, Vectors]:
        shift = flat.reshape(start.shape)
        log_chances = log_softmax(features @ (start + shift) + barred, axis=1)
        right = logsumexp(log_chances, b=targets, axis=1, keepdims=True)
        fits = np.where(is_any_of, right, (targets * log_chances).sum(1, keepdims=True))
        wanted = targets * np.exp((log_chances - right) * is_any_of * (targets > 0))
        loss = -(shares * fits).sum() + stiffness * (shift**2).sum() / 2
        return loss, (features.T @ (shares * (np.exp(log_chances) - wanted)) + stiffness * shift).ravel()

    fitted = start + minimize(loss_and_gradient, np.zeros(start.size), jac=True, method="L-BFGS-B").x.reshape(
        start.shape
    )
    return {
        name: {outcome: millionths(round(float(value), 3)) for outcome, value in zip(outcomes, row, strict=True)}
        for name, row in zip(names, fitted, strict=True)
    }
