"""The sums of squares and cross-products of a regression's columns, which are most of the work of fitting it."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from uplift_engine.compiled import compiled
from uplift_engine.records import Flags, Floats, Ints

BLOCK = 2000  # rows that fit in the processor's cache
SAMPLE = 100  # rows whose median is taken for a column's usual value
SPARSE_SHARE = 0.1  # of rows off the usual value, below which a sparse product is quicker than a dense one

Compressed = tuple[Ints, Ints, Floats]  # where each row or column of a sparse matrix starts, its places, its values


class CrossProducts:
    """X'·diag(w)·X for any row weights w, where X is a constant and then the columns of `x`.

    The flag of a category's value is the same for nearly every customer. Such a column is held as its usual value plus
    a sparse rest, so a customer costs one product for each pair of categories, and not for each pair of their values.
    """

    def __init__(self, x: NDArray[np.float32]) -> None:
        self.x = x
        size, width = x.shape
        sample = np.sort(x[:: size // SAMPLE + 1], axis=0)
        usual = sample[len(sample) // 2]
        unusual = np.array([np.count_nonzero(x[:, column] != usual[column]) for column in range(width)])
        is_sparse = unusual < SPARSE_SHARE * size
        self.dense = np.flatnonzero(~is_sparse)
        self.usual = np.where(is_sparse, usual, 0).astype(float)
        self.rest_by_column = self._rest(is_sparse)
        self.rest_by_row = self.rest_by_column.tocsr()

    def _rest(self, is_sparse: Flags) -> sparse.csc_array:
        """The sparse columns less their usual values. The constant and the dense columns are empty in it."""
        rows = [np.empty(0, np.intp)]
        values = [np.empty(0)]
        for column, usual, wanted in zip(self.x.T, self.usual, is_sparse, strict=True):
            rows.append(np.flatnonzero(column != usual) if wanted else rows[0])
            values.append(column[rows[-1]].astype(float) - usual)
        starts = np.cumsum([0, *map(len, rows)])
        return sparse.csc_array((np.concatenate(values), np.concatenate(rows), starts), (len(self.x), len(rows)))

    def weighted(self, weight: Floats) -> Floats:
        """The matrix for these weights, which must not be negative. The constant has the first row and column."""
        width = 1 + self.x.shape[1]
        dense = np.append(0, 1 + self.dense)
        among_dense = np.zeros((len(dense), len(dense)))
        with_dense = np.zeros((width, len(dense)))
        for start in range(0, len(weight), BLOCK):
            rows = slice(start, start + BLOCK)
            root = np.sqrt(weight[rows])
            block = np.vstack([root, self.x.T[self.dense, rows] * root])
            among_dense += block @ block.T
            if self.rest_by_row.nnz:
                with_dense += self.rest_by_row[rows].T @ (block * root).T
        with_dense[dense] = among_dense

        total = np.zeros((width, width))
        total[:, dense] = with_dense
        total[dense] = with_dense.T
        if self.rest_by_row.nnz:
            _add_sparse(total, _compressed(self.rest_by_column), _compressed(self.rest_by_row), weight)
            # A sparse column is its rest plus its usual value times the constant: first for rows, then for columns.
            usual = np.append(0, self.usual)
            total += np.outer(usual, total[0])
            total += np.outer(total[:, 0], usual)
        return total


def _compressed(matrix: sparse.csr_array | sparse.csc_array) -> Compressed:
    return matrix.indptr, matrix.indices, matrix.data


@compiled
def _add_sparse(total: Floats, by_column: Compressed, by_row: Compressed, weight: Floats) -> None:
    """Add S'·diag(w)·S. The answer is nearly full, so scipy, which builds it as a sparse matrix, is far slower."""
    column_starts, rows, column_values = by_column
    row_starts, columns, row_values = by_row
    for column in range(len(total)):
        sums = total[column]
        for entry in range(column_starts[column], column_starts[column + 1]):
            row = rows[entry]
            value = weight[row] * column_values[entry]
            for other in range(row_starts[row], row_starts[row + 1]):
                sums[columns[other]] += value * row_values[other]
