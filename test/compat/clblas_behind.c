/* A clBLAS to stand behind ours, and with PROGRAM defined, a program that links it. As in
 * the real one, its routines work only after its own clblasSetup has run. */
#ifdef PROGRAM

#include <clBLAS.h>

/* Ours lacks it. Here it tells whether the one behind is ready. */
int clblasSrot(void);

int main(void) {
  if (clblasSetup() != clblasSuccess || clblasSrot() != 1) return 1;
  /* The one behind would give 1. */
  if (clblasSscal(1, 2, NULL, 0, 1, 0, NULL, 0, NULL, NULL) != clblasInvalidValue) return 2;
  clblasTeardown();
  return clblasSrot() == 0 ? 0 : 3;
}

#else

int clblasInitialized = 0;
static int ready = 0;

int clblasSetup(void) {
  if (!clblasInitialized) ready = clblasInitialized = 1;
  return 0;
}

void clblasTeardown(void) {
  if (clblasInitialized) ready = clblasInitialized = 0;
}

int clblasSrot(void) { return ready; }

int clblasSscal(void) { return 1; }

#endif
