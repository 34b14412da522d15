/* CHOLMOD, which is behind the sparse solvers of Octave, Julia and R, on the seven-point Laplacian
 * of a cubic grid. It prints the mean of the solutions.
 *   laplacian SIDE FACTORIZATIONS */
#include <stdio.h>
#include <stdlib.h>
#include <suitesparse/cholmod.h>

/* The lower triangle. */
static cholmod_sparse* laplacian(long side, cholmod_common* common) {
  const long order = side * side * side;
  cholmod_sparse* a =
      cholmod_l_allocate_sparse(order, order, 4 * order, 1, 1, -1, CHOLMOD_REAL, common);
  if (a == NULL) exit(EXIT_FAILURE);
  long *starts = a->p, *rows = a->i, count = 0;
  double* values = a->x;
  for (long j = 0; j < order; ++j) {
    starts[j] = count;
    rows[count] = j;
    values[count++] = 6;
    for (long step = 1; step < order; step *= side) {
      if (j / step % side == side - 1) continue;
      rows[count] = j + step;
      values[count++] = -1;
    }
  }
  starts[order] = count;
  return a;
}

int main(int argc, char** argv) {
  const long side = argc == 3 ? atol(argv[1]) : 0;
  if (side < 2) {
    fputs("Usage: laplacian SIDE FACTORIZATIONS\n", stderr);
    return EXIT_FAILURE;
  }
  cholmod_common common;
  cholmod_l_start(&common);
  common.nmethods = 1;
  common.method[0].ordering = CHOLMOD_METIS;
  cholmod_sparse* a = laplacian(side, &common);
  cholmod_factor* factor = cholmod_l_analyze(a, &common);
  cholmod_dense* ones = cholmod_l_ones(a->nrow, 1, CHOLMOD_REAL, &common);

  double sum = 0;
  for (int turn = 0; turn < atoi(argv[2]); ++turn) {
    double shift[2] = {0.01 * turn, 0};
    cholmod_l_factorize_p(a, shift, NULL, 0, factor, &common);
    cholmod_dense* x = cholmod_l_solve(CHOLMOD_A, factor, ones, &common);
    if (x == NULL || common.status != CHOLMOD_OK) return EXIT_FAILURE;
    for (size_t i = 0; i < x->nrow; ++i) sum += ((const double*)x->x)[i];
    cholmod_l_free_dense(&x, &common);
  }
  printf("answer = %.12g\n", sum / (double)a->nrow);
  return EXIT_SUCCESS;
}
