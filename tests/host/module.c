/* A module whose one function ends in a tail call, so that the return address is not its own. With
 * BY_POINTER it calls through a copy of the address that its constructor took. */
typedef double Dot(const void*, const double*, const void*, const double*, const void*);
Dot ddot_;

#ifdef BY_POINTER
static Dot* volatile copied;
__attribute__((constructor)) static void copy(void) { copied = ddot_; }
#define ddot_ copied
#endif

double dot(const void* n, const double* x, const void* inc) { return ddot_(n, x, inc, x, inc); }
