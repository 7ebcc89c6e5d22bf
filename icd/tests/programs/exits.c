// Uses the driver while the process exits, as the destructor of a C++ global does.
#include "check.h"

static const char *const TEXT = "kernel void k(global int *a) { *a = 3; }";
static cl_kernel kernel;

static void at_the_end(void) {
  EQUAL(result_of(kernel), 3);
  OK(clReleaseKernel(kernel));
  EQUAL(clBuildProgram(source(TEXT), 0, NULL, NULL, NULL, NULL), CL_COMPILER_NOT_AVAILABLE);
  OK(clReleaseCommandQueue(queue));
  puts("ended");
}

int main(void) {
  OK(atexit(at_the_end));
  start_on("clforge");
  kernel = kernel_of(TEXT, "");
}
