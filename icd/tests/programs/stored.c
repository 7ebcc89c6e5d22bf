// Builds the binary or the SPIR-V in a file, and prints what its kernel gives. For SPIR-V, a second
// argument sets the constant 3. A kernel with a second parameter gets a depth image.
#include "check.h"

int main(int count, char **arguments) {
  static unsigned char bytes[1 << 16];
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
  cl_kernel kernel = MADE(clCreateKernel, program, "k");
  if (QUERY(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) == 2)
    set(kernel, 1,
        MADE(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_DEPTH, CL_FLOAT},
             3, 1, 0, (float[]){40, 50, 60}));
  printf("%d\n", result_of(kernel));
}
