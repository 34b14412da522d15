/* A module that asks for the device while it is being loaded, when no driver may start. */
#include <ferryblas.h>

int status;

__attribute__((constructor)) static void ask(void) { status = ferryblas_open_device("d"); }
