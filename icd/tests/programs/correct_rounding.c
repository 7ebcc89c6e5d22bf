// -cl-correctly-rounded-math applies to a source and to a binary, and a binary keeps it.
#include "check.h"

// The plain exp misrounds this argument. The kernel cannot know it at compile time.
static const char *const SOURCE = "kernel void k(global int *x) {"
                                  "  *x = exp(0x1.45d422p+6f + *x) == 0x1.6e8b3cp+117f; }";
static const char *const OPTION = "-cl-correctly-rounded-math";

static int is_correctly_rounded(cl_program program, const char *options) {
  OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  return result_of(MADE(clCreateKernel, program, "k"));
}

static cl_program from_binary_of(cl_program program) {
  size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  unsigned char *bytes = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
  return MADE(clCreateProgramWithBinary, context, 1, &device, &size,
              (const unsigned char *[]){bytes}, NULL);
}

int main(void) {
  start_on("clforge");
  cl_program plain = source(SOURCE), rounded = source(SOURCE);
  EQUAL(is_correctly_rounded(plain, NULL), 0);
  EQUAL(is_correctly_rounded(rounded, OPTION), 1);
  EQUAL(is_correctly_rounded(from_binary_of(plain), OPTION), 1);
  EQUAL(is_correctly_rounded(from_binary_of(plain), NULL), 0);
  EQUAL(is_correctly_rounded(from_binary_of(rounded), NULL), 1);
}
