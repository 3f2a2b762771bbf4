"""Removing listing and annotator effects from columns of numbers, without building their dummies."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import cg

Codes = NDArray[np.integer]
Floats = NDArray[np.float64]

# Up to here, a dense table of listings by annotators is quicker than a sparse one.
DENSE_CELLS = 200_000
DENSE_ANNOTATORS = 150


def dense(codes: Codes) -> Codes:
    """The same grouping, numbered 0, 1, ... in the same order and without gaps."""
    if not len(codes):
        return codes.astype(np.intp)
    if codes.min() < 0 or codes.max() > 8 * len(codes) + 10_000:
        # Rows come by listing, so most codes are nearly in order already, where the stable sort is quickest.
        order, numbers = np.argsort(codes, kind="stable"), np.zeros(len(codes), np.intp)
        numbers[order[1:]] = np.cumsum(np.diff(codes[order]) != 0)
        return numbers
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def crossed(first: Codes, second: Codes) -> Codes:
    """Dense codes for the combinations of two groupings, in the order of the first and then the second."""
    return dense(first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second)


def sums(columns: Floats, group: Codes) -> Floats:
    """(columns, judgments) -> (columns, groups)"""
    return np.array([np.bincount(group, column) for column in columns])


def remove_means(columns: Floats, group: Codes) -> None:
    """Subtract each group's mean from each column, in place."""
    sizes = np.bincount(group)
    for column in columns:
        column -= (np.bincount(group, column) / sizes)[group]


def remove_both(columns: Floats, listing: Codes, annotator: Codes) -> None:
    """Subtract listing and annotator effects from each column, in place.

    This is the limit of subtracting the two kinds of means in turn. That needs thousands of rounds when few
    listings link the annotators, as in an economical campaign, so the annotator effects are solved for.
    """
    remove_means(columns, listing)
    effects = _annotator_effects(sums(columns, annotator), listing, annotator)
    for column, effect in zip(columns, effects, strict=True):
        column -= effect[annotator]
    remove_means(columns, listing)


def _annotator_effects(totals: Floats, listing: Codes, annotator: Codes) -> Floats:
    """Solve the normal equations that remain once the listing effects are eliminated."""
    per_listing, per_annotator = np.bincount(listing), np.bincount(annotator)
    listings, annotators = len(per_listing), len(per_annotator)
    if annotators <= DENSE_ANNOTATORS and listings * annotators <= DENSE_CELLS:
        counts = np.bincount(listing * annotators + annotator, minlength=listings * annotators)
        counts = counts.reshape(listings, annotators)
        values, vectors = np.linalg.eigh(np.diag(per_annotator) - counts.T @ (counts / per_listing[:, None]))
        kept = values > 1e-12 * len(listing)
        return totals @ (vectors[:, kept] / values[kept]) @ vectors[:, kept].T
    shares = sparse.csr_array((per_listing[listing] ** -0.5, (listing, annotator)))
    normal = (sparse.diags_array(per_annotator.astype(float)) - shares.T @ shares).tocsr()
    scaling = sparse.diags_array(1 / per_annotator)
    return np.array([cg(normal, total, rtol=1e-12, atol=1e-9, M=scaling)[0] for total in totals])
