"""QR, and least squares at full rank."""

from checks_orthogonal import gels, geqrf, orgqr, ormqr
from family import Family, Simulation, Suite, linear_input

FAMILY = Family(
    routines={"geqrf": geqrf, "orgqr/ungqr": orgqr, "ormqr/unmqr": ormqr, "gels": gels},
    suites={
        "QR": Suite("xlintst", linear_input("QR", 8), routines="geqrf orgqr/ungqr ormqr/unmqr")
    },
    simulation=Simulation("geqrf gels", types="s", sizes=(34, 35), largest_group=16, is_long=True),
)
