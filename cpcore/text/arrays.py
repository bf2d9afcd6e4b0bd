"""Ragged and sparse arrays, and their Arrow forms."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Tables: TypeAlias = dict[str, pa.Table]


def offsets_of(lengths: Integers) -> Integers:
    """Where each of several runs starts when laid end to end, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def spans(starts: Integers, lengths: Integers) -> Integers:
    """The ranges `start, ..., start + length - 1`, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int32)


def ranks_within(groups: Integers, keys: Floats | Integers) -> Integers:
    """Each row's place in its group, from 0 for the least key."""
    order = np.lexsort((keys, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def count_pairs(rows: Integers, columns: Integers, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) occurs. Pairs with a negative column are left out."""
    known = columns >= 0
    cells = (rows[known].astype(np.int32), columns[known].astype(np.int32))
    return sparse.csr_array((np.ones(known.sum(), np.float32), cells), shape=shape)


def members_of(groups: Integers, count: int) -> sparse.csr_array:
    """Groups by rows: 1 for each member."""
    return count_pairs(groups, np.arange(len(groups)), (count, len(groups)))


def unit_rows(matrix: Floats) -> Floats:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9))


def softmax(logits: Floats) -> Floats:
    """Of each row. scipy.special takes longer to import than a small batch takes to predict."""
    odds = np.exp(logits.astype(np.float64) - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def centred(vectors: Floats) -> Floats:
    return unit_rows(vectors - vectors.mean(axis=0))


def affinities(documents: Floats, names: Floats) -> Floats:
    """Each document's cosine to each name, without what the whole corpus has in common."""
    common = unit_rows(documents.mean(axis=0, keepdims=True))
    return centred(documents) @ unit_rows(names - names @ common.T @ common).T


def idf_of(counts: sparse.csr_array) -> Floats:
    """The smoothed inverse document frequency of each column."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((1 + counts.shape[0]) / (1 + frequency)) + 1, np.float32)


def weigh(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Sublinear tf-idf, in rows of unit length."""
    features = counts.copy()
    # The terms of a name or a rule can count for less than 1.
    tf = np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1))
    features.data = tf * idf[counts.indices]
    features.eliminate_zeros()
    lengths = np.sqrt(features.power(2) @ np.ones(len(idf), np.float32))
    features.data /= np.repeat(lengths, np.diff(features.indptr))
    return features


def rows_to_arrow(matrix: Floats) -> pa.Array:
    values = np.ascontiguousarray(matrix, np.float32).ravel()
    return pa.ListArray.from_arrays(offsets_of(np.full(len(matrix), matrix.shape[1])), values)


def rows_from_arrow(column: pa.ChunkedArray) -> Floats:
    values: Floats = _in_one_piece(column).flatten().to_numpy()
    return values.reshape(len(column), len(values) // max(len(column), 1))


def sparse_to_arrow(matrix: sparse.csr_array) -> dict[str, pa.Array]:
    offsets = matrix.indptr.astype(np.int32)
    return {
        "columns": pa.ListArray.from_arrays(offsets, matrix.indices.astype(np.int32)),
        "values": pa.ListArray.from_arrays(offsets, matrix.data.astype(np.float32)),
    }


def sparse_from_arrow(table: pa.Table, width: int, copy: bool = True) -> sparse.csr_array:
    """Without a copy it is read-only, and scipy sorts some matrices in place."""
    columns, values = (_in_one_piece(table[name]) for name in ("columns", "values"))
    offsets = offsets_of(columns.value_lengths().to_numpy())
    parts = (values.flatten().to_numpy(), columns.flatten().to_numpy(), offsets)
    return sparse.csr_array(parts, shape=(len(table), width), copy=copy)


def _in_one_piece(column: pa.ChunkedArray) -> pa.Array:
    """`combine_chunks` copies even a lone chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
