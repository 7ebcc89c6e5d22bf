// Every launch that the driver allows has room on the stack.
#include "check.h"

// `pick(o, n)` gives n + the work-item's input, by way of an array of 8,000 ints.
#define PICK \
  "int pick(global int *o, int add) { int table[8000];" \
  "  for (int j = 0; j < 8000; j++) table[j] = j + add;" \
  "  WAIT; return table[o[get_global_id(0)]]; }"

// A chain of calls, each of which copies a struct of 4 MiB.
#define COPIES \
  "typedef struct { int a[1 << 20]; } big;\n" \
  "#define STEP(name, next) __attribute__((noinline)) int name(big b, int i) {" \
  "  b.a[i] += 1; return next + b.a[i + 1]; }\n" \
  "STEP(f0, b.a[i]) STEP(f1, f0(b, i)) STEP(f2, f1(b, i))"

static size_t query(cl_kernel kernel, cl_kernel_work_group_info name) {
  return QUERY(size_t, clGetKernelWorkGroupInfo, kernel, device, name);
}

// Runs two of the largest groups that the kernel allows, and then leaves their size open. Work-item
// i gets i, and must leave scale * i + offset.
static void run_largest(cl_kernel kernel, int scale, int offset) {
  size_t group = query(kernel, CL_KERNEL_WORK_GROUP_SIZE), items = 2 * group;
  for (int is_open = 0; is_open < 2; is_open++) {
    static int numbers[8192];
    for (size_t i = 0; i < items; i++)
      numbers[i] = (int)i;
    cl_mem buffer = buffer_of(4 * items, numbers);
    set(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, is_open ? NULL : &group, ALONE));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4 * items, numbers, ALONE));
    for (size_t i = 0; i < items; i++)
      EQUAL(numbers[i], scale * i + offset);
  }
}

static void a_helper_counts_for_each_call(void) {
  const char *text = PICK "kernel void k(global int *o) {"
                          "  o[get_global_id(0)] = pick(o, 0) + pick(o, 1) + pick(o, 2); }";
  cl_kernel kernel = kernel_of(text, "-DWAIT=barrier(CLK_GLOBAL_MEM_FENCE)");
  HOLDS(query(kernel, CL_KERNEL_PRIVATE_MEM_SIZE) >= 32000);
  run_largest(kernel, 3, 3);
  size_t over = 2 * query(kernel, CL_KERNEL_WORK_GROUP_SIZE);
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &over, &over, ALONE),
        CL_INVALID_WORK_GROUP_SIZE);

  // With no barrier, one work-item follows another in the same memory.
  EQUAL(query(kernel_of(text, "-DWAIT="), CL_KERNEL_WORK_GROUP_SIZE), 4096);
}

static void copies_count(void) {
  const char *text = COPIES "kernel void k(global int *o) {"
                            "  big b; int i = o[get_global_id(0)]; b.a[i] = i; b.a[i + 1] = 0;"
                            "  barrier(CLK_GLOBAL_MEM_FENCE); o[get_global_id(0)] = f2(b, i); }";
  cl_kernel kernel = kernel_of(text, "");
  HOLDS(query(kernel, CL_KERNEL_PRIVATE_MEM_SIZE) >= 16 << 20);
  run_largest(kernel, 1, 3);
}

static void one_work_item_can_fill_the_stack(void) {
  const char *text = "kernel void k(global int *o) { volatile int a[SIZE];"
                     "  int i = o[get_global_id(0)]; a[i] = i; a[SIZE - 1] = 5;"
                     "  barrier(CLK_GLOBAL_MEM_FENCE); o[get_global_id(0)] = a[i] + a[SIZE - 1]; }";
  run_largest(kernel_of(text, "-DSIZE=16700000"), 1, 5);
  cl_kernel kernel = kernel_of(text, "-DSIZE=16800000");
  set(kernel, 0, buffer_of(4, NULL));
  EQUAL(clEnqueueTask(queue, kernel, ALONE), CL_OUT_OF_RESOURCES);
}

int main(void) {
  start_on("clforge");
  a_helper_counts_for_each_call();
  copies_count();
  one_work_item_can_fill_the_stack();
}
