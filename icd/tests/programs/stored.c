// Builds the binary or the SPIR-V in a file, and prints what its kernel gives. For SPIR-V, a second
// argument sets the constant 3.
#include "check.h"
#include <signal.h>

int main(int count, char **arguments) {
  static unsigned char bytes[1 << 16];
  // The driver then cannot learn how the translator of SPIR-V ended.
  signal(SIGCHLD, SIG_IGN);
  start_on("clforge");
  FILE *file = fopen(arguments[1], "rb");
  HOLDS(file);
  size_t size = fread(bytes, 1, sizeof bytes, file);
  cl_program program = strstr(arguments[1], ".spv")
                           ? MADE(clCreateProgramWithIL, context, bytes, size)
                           : MADE(clCreateProgramWithBinary, context, 1, &device, &size,
                                  (const unsigned char *[]){bytes}, NULL);
  if (count > 2) {
    int value = (int)strtol(arguments[2], NULL, 10);
    EQUAL(clSetProgramSpecializationConstant(program, 4, 4, &value), CL_INVALID_SPEC_ID);
    EQUAL(clSetProgramSpecializationConstant(program, 3, 2, &value), CL_INVALID_VALUE);
    OK(clSetProgramSpecializationConstant(program, 3, 4, &value));
  }
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  printf("%d\n", result_of(MADE(clCreateKernel, program, "k")));
}
