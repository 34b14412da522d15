/* Draws from the reference's archive only the routines that we cannot do without. */
#include <stdlib.h>

typedef void Routine(void);

#define NEEDED sgemm_, dgemm_, cgemm_, zgemm_, sscal_, dscal_, sasum_, idamax_

Routine NEEDED;
Routine* const needed[] = {NEEDED};

/* Our own calls of gemm must be valid. */
__attribute__((visibility("hidden"))) void xerbla_(void) { abort(); }
