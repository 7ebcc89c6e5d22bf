// Builds more source than a pipe holds, expects that to fail, and prints the log.
#include "check.h"

int main(void) {
  static char text[1 << 20];
  memset(text, ' ', sizeof text - 1);
  start_on("clforge");
  cl_program program = source(text);
  EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
  puts(text);
}
