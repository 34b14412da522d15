"""TeNPy's two-site DMRG for Heisenberg's model on a cylinder of four legs. It prints the energy.

Usage: dmrg.py LENGTH BOND_DIMENSION Sz|None"""

import logging
import sys
import warnings

import tenpy
from tenpy.algorithms import dmrg


def ground_state_energy(length: int, bond: int, conserved: str) -> float:
    lattice = {"lattice": "Square", "Lx": length, "Ly": 4, "bc_y": "cylinder", "bc_MPS": "finite"}
    model = tenpy.SpinModel(
        lattice | {"S": 0.5, "Jx": 1.0, "Jy": 1.0, "Jz": 1.0, "conserve": conserved}
    )
    checkerboard = [[["up"], ["down"]], [["down"], ["up"]]]
    state = tenpy.MPS.from_lat_product_state(model.lat, checkerboard, allow_incommensurate=True)
    # The counts of sweeps and of Lanczos steps are fixed, so that every run does the same work.
    options = {
        "chi_list": {0: min(32, bond), 1: min(128, bond), 2: bond},
        "min_sweeps": 4,
        "max_sweeps": 4,
        "lanczos_params": {"N_min": 6, "N_max": 6},
        "mixer": True,
        "mixer_params": {"disable_after": 3},
        "chi_list_reactivates_mixer": False,
        "combine": True,
        "max_trunc_err": 1.0,
        "trunc_params": {"svd_min": 1e-14},
    }
    return float(dmrg.TwoSiteDMRGEngine(state, model, options).run()[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print("answer =", ground_state_energy(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]))
