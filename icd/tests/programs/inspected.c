// Builds a kernel with the options of the first argument, and has it write at the index of the
// second. Prints a result that a fused multiply-add changes, and the preferred vector width.
#include "check.h"

static const char text[] = "constant int table[2] = {10, 20};\n"
                           "float twice(float x) {\n"
                           "  float y = 2 * x;\n"
                           "  return y;\n"
                           "}\n"
                           "kernel void k(global float *out, long index, float a) {\n"
                           "  local float t[4];\n"
                           "  int i = get_global_id(0); float4 v = i + 0.5f;\n"
                           "  t[i] = twice(v.x);\n"
                           "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                           "  out[index + i] = (a * a - t[i]) * table[i & 1];\n"
                           "}\n";

int main(int count, char **words) {
  start_on("clforge");
  cl_kernel kernel = kernel_of(text, words[1]);
  cl_mem out = buffer_of(16, NULL);
  set(kernel, 0, out);
  OK(clSetKernelArg(kernel, 1, 8, &(long){strtol(words[2], NULL, 10)}));
  OK(clSetKernelArg(kernel, 2, 4, &(float){0x1.001p0f}));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4}, &(size_t){4}, ALONE));
  printf("%x %u\n", int_at(out, 0),
         QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT));
}
