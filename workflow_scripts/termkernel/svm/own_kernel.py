"""A view's kernel from the user's function of two matrices, as scikit-learn's kernels are."""

import numpy as np
from scipy import sparse

from termkernel.errors import TermKernelError
from termkernel.own_function import OwnFunction
from termkernel.svm.blocks import Block, Matrix

ROWS_TO_CHECK = 20


class OwnKernel:
    """The block's kernel weight times function(Mx, My), against the block's own documents."""

    def __init__(self, function: OwnFunction, block: Block, sigma: float) -> None:
        self._function = function
        self._block = block
        self._sigma = float(sigma)
        self._fixed = block.weighted()
        # A solver would run for hours on such a kernel, and end in nonsense.
        some = self._between(self._fixed[:ROWS_TO_CHECK], self._fixed[:ROWS_TO_CHECK])
        if not np.allclose(some, some.T, atol=1e-5 * np.abs(some).max()):
            raise TermKernelError(f"The {function} is not symmetric: K(x, y) must be K(y, x).")
        squared_distances = some.diagonal() + some.diagonal()[:, None] - 2 * some
        if (squared_distances < -1e-5 * np.abs(some).max()).mean() > 0.5:
            raise TermKernelError(
                f"The {function} finds a text less like itself than like others. Is it a distance?"
            )

    def kernel(self, matrix: Matrix, out: np.ndarray, compiled: bool) -> np.ndarray:
        queries = self._block._replace(matrix=matrix).weighted()
        return np.multiply(self._between(queries, self._fixed), self._block.kernel_weight, out=out)

    def _between(self, rows: Matrix, columns: Matrix) -> np.ndarray:
        returned = self._function(rows, columns, sigma=self._sigma)
        shape = rows.shape[0], columns.shape[0]
        gram = self._function.checked(returned, shape, "rows of X × rows of Y")
        return gram.toarray() if sparse.issparse(gram) else gram
