"""PySCF on a cluster of water molecules. It prints the energy.

Usage: water.py fitted|ccsd MOLECULES BASIS"""

import sys

import numpy as np
from pyscf import cc, gto, scf
from pyscf.mp import dfmp2


def cluster(count: int, basis: str) -> gto.Mole:
    """On a grid of 3 angstroms, shaken a little so that it has no symmetry."""
    atoms = []
    for i in range(count):
        oxygen = 3.0 * np.array([i % 3, i // 3 % 3, i // 9]) + 0.1 * np.sin([i, 2 * i, 3 * i])
        hydrogens = oxygen + np.array([[0.757, 0.586, 0.05], [-0.2, 0.25, 0.9]])
        atoms += [("O", oxygen), *(("H", place) for place in hydrogens)]
    return gto.M(atom=atoms, basis=basis, verbose=0, max_memory=8000)


def fitted(molecules: gto.Mole) -> float:
    """Hartree-Fock and MP2, with density fitting."""
    field = scf.RHF(molecules).density_fit().run(chkfile=None)
    return float(field.e_tot + dfmp2.DFMP2(field).kernel(with_t2=False)[0])


def ccsd(molecules: gto.Mole) -> float:
    """Four cycles of coupled cluster, with each oxygen's core frozen."""
    field = scf.RHF(molecules).run(chkfile=None)
    return float(cc.CCSD(field, frozen=molecules.natm // 3).run(max_cycle=4).e_tot)


if __name__ == "__main__":
    method, count, basis = sys.argv[1:]
    print("answer =", {"fitted": fitted, "ccsd": ccsd}[method](cluster(int(count), basis)))
