// A kernel can cast any memory to vectors.
#include "check.h"

#include <sys/mman.h>

// `a` is an array of 64 ints. The kernel gives 1 if that is aligned for any type, and adds twice
// the lanes of two vectors in it: one at its start, and one that is aligned for its elements alone.
#define SUM(space) \
  "  int16 sum = *(space int16 *)a + *(space int16 *)(a + 17 + *o);" \
  "  int4 four = sum.lo.lo + sum.lo.hi + sum.hi.lo + sum.hi.hi;" \
  "  volatile size_t address = (size_t)a;" \
  "  *o = (address % 128 == 0) + 2 * (four.x + four.y + four.z + four.w); }"

static int with_zero(cl_kernel kernel) {
  cl_mem out = buffer_of(4, &(int){0});
  set(kernel, 0, out);
  OK(clEnqueueTask(queue, kernel, ALONE));
  return int_at(out, 0);
}

static void arrays(void) {
  const int right = 1 + 2 * (120 + 392);
  const char *variable =
      "kernel void k(global int *o) { volatile space char odd[3]; space int a[64]; odd[*o] = 1;"
      "  for (int j = *o; j < 64; j++) a[j] = j * odd[*o];"
      "  WAIT;" SUM(space);
  EQUAL(with_zero(kernel_of(variable, "-Dspace=local -DWAIT=")), right);
  EQUAL(with_zero(kernel_of(variable, "-Dspace=private -DWAIT=")), right);
  EQUAL(with_zero(kernel_of(variable, "-Dspace=private -DWAIT=barrier(1)")), right);
  const char *table = "#define EIGHT(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7\n"
                      "constant char odd[3] = {1, 0, 1};"
                      "constant int a[64] = {EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32)};"
                      "kernel void k(global int *o) { *o = odd[*o + 1];" SUM(space);
  EQUAL(with_zero(kernel_of(table, "-Dspace=constant")), right);

  cl_kernel kernel = kernel_of("kernel void k(global int *o, local char *odd, local int *a) {"
                               "  for (int j = *o; j < 64; j++) a[j] = j;" SUM(space),
                               "-Dspace=local");
  OK(clSetKernelArg(kernel, 1, 3, NULL));
  OK(clSetKernelArg(kernel, 2, 256, NULL));
  EQUAL(with_zero(kernel), right);
}

// Nothing may write the input, whose page is read-only. The output is lent at the same offset.
static void lent_memory(const char *text) {
  cl_kernel kernel = kernel_of(text, "");
  for (size_t offset = 1; offset <= 64; offset *= 4) {
    char *in = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    float numbers[64];
    for (int i = 0; i < 64; i++)
      numbers[i] = (float)i + 0.25F;
    memcpy(in + offset, numbers, sizeof numbers);
    OK(mprotect(in, 4096, PROT_READ));
    char *out = in + 4096 + offset;
    set(kernel, 0, MADE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof numbers, out));
    set(kernel, 1, MADE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof numbers, in + offset));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4}, NULL, ALONE));
    OK(clFinish(queue));
    memcpy(numbers, out, sizeof numbers);
    for (int i = 0; i < 64; i++)
      HOLDS(numbers[i] == (float)i);
  }
}

// Two buffers on memory that overlaps each keep what the kernel wrote through the other.
static void overlapping_memory(void) {
  _Alignas(128) int numbers[40] = {0};
  cl_kernel kernel =
      kernel_of("kernel void k(global int16 *a, global int16 *b) { a[0] = 1; b[1] = 2; }", "");
  set(kernel, 0, MADE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 128, numbers + 1));
  set(kernel, 1, MADE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 128, numbers + 1));
  OK(clEnqueueTask(queue, kernel, ALONE));
  OK(clFinish(queue));
  for (int i = 0; i < 40; i++)
    EQUAL(numbers[i], i == 0 || i > 32 ? 0 : (i + 15) / 16);
}

int main(void) {
  start_on("clforge");
  arrays();
  lent_memory("kernel void k(global float *o, global const float *a) { size_t i = get_global_id(0);"
              "  ((global float16 *)o)[i] = ((global const float16 *)a)[i] - 0.25f; }");
  lent_memory("kernel void k(global float16 *o, global float16 *a) { size_t i = get_global_id(0);"
              "  modf(a[i], o + i); }");
  lent_memory("typedef struct { float4 a[4]; } row;"
              "kernel void k(global row *o, constant row *a) { row r = a[get_global_id(0)];"
              "  for (int j = 0; j < 4; j++) r.a[j] -= 0.25f; o[get_global_id(0)] = r; }");
  lent_memory("kernel void k(global float16 *o, global float16 *a) { local float16 t[4];"
              "  size_t n = get_local_size(0), first = n * get_group_id(0);"
              "  event_t e = async_work_group_copy(t, a + first, n, 0); wait_group_events(1, &e);"
              "  t[get_local_id(0)] -= 0.25f; barrier(CLK_LOCAL_MEM_FENCE);"
              "  e = async_work_group_copy(o + first, t, n, 0); wait_group_events(1, &e); }");
  overlapping_memory();
}
