"""One routine of each level through scipy.linalg.blas, and nothing through NumPy's BLAS."""

import numpy as np
from scipy.linalg import blas

a = np.random.default_rng(0).integers(-9, 9, (40, 40)).astype(float)
z = a + 1j * a.T
unit = np.eye(40) + np.eye(40, k=1)

np.testing.assert_array_equal(blas.zgemm(2, z, z, trans_a=2), 2 * np.einsum("ki,kj", z.conj(), z))
np.testing.assert_array_equal(blas.dtrsm(1, unit, np.einsum("ik,kj", unit, a)), a)
np.testing.assert_array_equal(blas.dger(1, a[0], a[1]), np.einsum("i,j", a[0], a[1]))
assert blas.zdotc(z[0], z[1]) == np.einsum("k,k", z[0].conj(), z[1])
assert blas.idamax(a[2]) == np.abs(a[2]).argmax()
