"""The SVD, and least squares at any rank."""

import itertools

from checks_orthogonal import gelsd, gesdd, gesvd
from family import Family, Simulation, Suite, as_input, linear_input


def svd_input(letter, sizes):
    """As svd.in, with one block size. A size is square, and tall and wide with the one before."""
    pairs = [(size, size) for size in sizes] + list(itertools.pairwise(sizes))
    shapes = sorted({*pairs, *(pair[::-1] for pair in pairs)})
    extents = [len(shapes), *(" ".join(map(str, each)) for each in zip(*shapes, strict=True))]
    blocks, right_hand_sides, threshold, seed = [1, 20, 2, 1], 2, 50.0, 1
    tests = ["F", "T", "T"]  # of the routines, none is ours
    lines = ["SVD", *extents, *blocks, right_hand_sides, threshold, *tests, seed, "SVD 16"]
    return as_input(lines)


FAMILY = Family(
    routines={"gesdd": gesdd, "gesvd": gesvd, "gelsd": gelsd},
    suites={
        "LS": Suite("xlintst", linear_input("LS", 6), routines="gels gelsd", sizes=(0, 1, 9)),
        "SVD": Suite("xeigtst", svd_input, routines="gesvd gesdd", sizes=(0, 2, 7), types="sz"),
    },
    simulation=Simulation("gelsd", types="s", sizes=(34, 35), largest_group=16, is_long=True),
)
