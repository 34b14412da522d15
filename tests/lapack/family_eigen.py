"""The Hermitian eigenproblems."""

from checks_eigen import syev, syevd, syevr, sygvd
from family import Family, Simulation, Suite, as_input


def eigenvalue_input(path, threshold, tests):
    """As sep.in and dsg.in, with one block size. `tests` says whether to try the routines, the
    drivers and the error exits."""

    def write(letter, sizes):
        name = path.format(letter.upper())
        blocks, seed = [1, 3, 2, 0], 1
        lines = [name, len(sizes), " ".join(map(str, sizes)), *blocks, threshold, *tests, seed]
        return as_input([*lines, f"{name} 21"])

    return write


FAMILY = Family(
    routines={"syev/heev": syev, "syevd/heevd": syevd, "syevr/heevr": syevr, "sygvd/hegvd": sygvd},
    suites={
        # SEP's routines call none of ours, and Netlib's zstemr fails them at some sizes.
        "SEP": Suite(
            "xeigtst",
            eigenvalue_input("SEP", 50.0, "FTT"),
            routines="syev/heev syevd/heevd syevr/heevr",
            sizes=(0, 1, 2, 3, 10),
        ),
        "SG": Suite(
            "xeigtst",
            eigenvalue_input("{}SG", 20.0, "TTT"),
            routines="sygvd/hegvd",
            sizes=(0, 1, 3, 10),
            has_error_exits=False,
        ),
    },
    simulation=Simulation("syevd", types="c", sizes=(5,)),
)
