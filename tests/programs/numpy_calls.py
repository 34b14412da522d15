"""Products in all four types, checked against einsum, which calls no BLAS."""

import numpy as np

rng = np.random.default_rng(0)
for dtype in "fdFD":
    a, b = (rng.integers(-9, 9, shape).astype(dtype) for shape in [(67, 45), (45, 53)])
    if dtype in "FD":
        a, b = a + 1j * a[::-1], b - 1j * b[::-1]
    x = b[:, 0].copy()
    # Small whole numbers leave no room for rounding.
    np.testing.assert_array_equal(a @ b, np.einsum("ik,kj", a, b))
    np.testing.assert_array_equal(np.asfortranarray(a) @ b, np.einsum("ik,kj", a, b))
    np.testing.assert_array_equal(a @ a.T, np.einsum("ik,jk", a, a))
    np.testing.assert_array_equal(a @ x, np.einsum("ik,k", a, x))
    np.testing.assert_array_equal(a[0] @ x, np.einsum("k,k", a[0], x))
