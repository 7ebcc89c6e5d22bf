// Programs share the code of the library's slow paths. Each row here has vectors and a scalar rest.
#include "check.h"

enum { ITEMS = 19 };

// The kernel's x is 2^100 in the odd work-items.
static void expect(const char *value, float of_small, float of_large) {
  char text[512];
  snprintf(text, sizeof text,
           "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
           "kernel void k(global float *out) { size_t i = get_global_id(0);"
           "float x = i %% 2 ? 0x1p100f : 0.5f; out[i] = %s; }",
           value);
  cl_kernel kernel = kernel_of(text, "");
  float out[ITEMS];
  size_t items = ITEMS;
  cl_mem buffer = buffer_of(sizeof out, NULL);
  set(kernel, 0, buffer);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, ALONE));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, ALONE));
  for (int i = 0; i < ITEMS; i++)
    HOLDS(__builtin_fabsf(out[i] / (i % 2 ? of_large : of_small) - 1) < 1e-6F);
}

int main(void) {
  start_on("clforge");
  const float sine[] = {0.47942554F, -0.87218361F};
  const float cosine[] = {0.87758256F, 0.48917866F};
  expect("sin(x)", sine[0], sine[1]);
  expect("cos(x)", cosine[0], cosine[1]);
  expect("2 * sin(x) * cos(x) * tan(x)", 2 * sine[0] * sine[0], 2 * sine[1] * sine[1]);
  expect("sin((double)x) * (half)cos((float4)x).w / (half)cos(x)", sine[0], sine[1]);
}
