"""The input of Quantum ESPRESSO's pw.x for a crystal of silicon."""

import itertools
import math

FACE_CENTRES = [(0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)]


def crystal(cells: int, steps: int) -> str:
    """So many cubic cells of 8 atoms along each side, at one general k-point, which makes the wave
    functions complex. The atoms are shaken a little, and the steps stop short of convergence."""
    corners = itertools.product(range(cells), repeat=3)
    sites = list(itertools.product(corners, (0, 0.25), FACE_CENTRES))
    atoms = [
        "Si "
        + " ".join(
            f"{corner[axis] + shift + centre[axis] + 0.004 * math.sin(7 * i + 3 * axis):.6f}"
            for axis in range(3)
        )
        for i, (corner, shift, centre) in enumerate(sites)
    ]
    lines = [
        "&control calculation='scf', disk_io='none' /",
        f"&system ibrav=0, celldm(1)=10.2, nat={len(atoms)}, ntyp=1, ecutwfc=15, nosym=.true. /",
        f"&electrons electron_maxstep={steps}, scf_must_converge=.false., conv_thr=1e-9,",
        "  mixing_beta=0.5, startingwfc='atomic' /",
        "ATOMIC_SPECIES",
        "Si 28.086 Si.pz-vbc.UPF",
        "CELL_PARAMETERS alat",
        f"{cells} 0 0\n0 {cells} 0\n0 0 {cells}",
        "ATOMIC_POSITIONS alat",
        *atoms,
        "K_POINTS tpiba",
        "1",
        "0.1 0.1 0.1 1",
    ]
    return "\n".join(lines) + "\n"
