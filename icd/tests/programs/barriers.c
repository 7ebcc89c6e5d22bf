// Work-items go on past a barrier when others have returned, and a barrier works in any helper.
#include "check.h"

enum { WIDTH = 128, HEIGHT = 4 };

// The work-items at which `stays` is false return. The others exchange values in pairs, twice.
static void some_return(const char *stays, int (*expected)(int, int)) {
  char text[1024];
  snprintf(text, sizeof text,
           "bool stays(int x, int y) { return %s; }"
           "kernel void k(global int *o) { local int t[4][64];"
           "  int x = get_global_id(0), y = get_global_id(1), l = get_local_id(0), sum = 0;"
           "  if (!stays(x, y)) return;"
           "  for (int r = 1; r < 3; r++) {"
           "    t[y][l] = r * (x + 1000 * y); barrier(CLK_LOCAL_MEM_FENCE);"
           "    sum += t[y][l ^ 1]; barrier(CLK_LOCAL_MEM_FENCE); }"
           "  o[y * 128 + x] = sum; }",
           stays);
  cl_kernel kernel = kernel_of(text, "");
  // Rows of 2 are too short for vectors.
  for (size_t row = 2; row <= 64; row *= 32) {
    int numbers[HEIGHT][WIDTH];
    memset(numbers, -1, sizeof numbers);
    cl_mem buffer = buffer_of(sizeof numbers, numbers);
    set(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT},
                              (size_t[]){row, HEIGHT}, ALONE));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, ALONE));
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++)
        EQUAL(numbers[y][x], expected(x, y) ? 3 * ((x ^ 1) + 1000 * y) : -1);
  }
}

#define SOME_RETURN(name, stays) \
  static int name##_stays(int x, int y) { return stays; } \
  static void name(void) { some_return(#stays, name##_stays); }
SOME_RETURN(past_a_bound, x < 90)
SOME_RETURN(before_a_bound, x >= 22 && y > 0)
SOME_RETURN(whole_rows, y == 2)
SOME_RETURN(scattered, (x / 2 + y) % 3 != 0)

// Two work-items swap their values. `text` defines `wait_all`.
static void swap(const char *text, const char *options) {
  char whole[1024];
  snprintf(whole, sizeof whole,
           "%s kernel void k(global int *o) { int l = get_local_id(0), x = o[l ^ 1];"
           "  if (l < 40) o[64] = 0; wait_all(); if (l < 40) o[65] = 0; o[l] = x; }",
           text);
  cl_kernel kernel = kernel_of(whole, options);
  int numbers[66];
  for (int i = 0; i < 66; i++)
    numbers[i] = i;
  cl_mem buffer = buffer_of(sizeof numbers, numbers);
  set(kernel, 0, buffer);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, &(size_t){64}, ALONE));
  for (int i = 0; i < 64; i++)
    EQUAL(int_at(buffer, i), i ^ 1);
}

// Each of 64 work-items runs `body`, and must leave what `expected` gives for its id.
static void each_leaves(const char *body, int (*expected)(int)) {
  char text[1024];
  snprintf(text, sizeof text, "kernel void k(global int *o) { int l = get_local_id(0); %s }", body);
  cl_kernel kernel = kernel_of(text, "-cl-std=CL3.0");
  cl_mem buffer = buffer_of(4UL * 64, (int[64]){0});
  set(kernel, 0, buffer);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, &(size_t){64}, ALONE));
  for (int l = 0; l < 64; l++)
    EQUAL(int_at(buffer, l), expected(l));
}

static int first_five(int l) { return l < 5 ? 3 : 0; }
static int copied(int l) { return l >= 19 ? l + 8 : 7; }
static int count_and_rank(int l) { return l >= 3 && l < 40 ? 64 + 100 * 37 + 10000 * (l - 3) : 0; }

#define WAIT_ALL "void wait_all(void) { barrier(CLK_GLOBAL_MEM_FENCE); }"

int main(void) {
  start_on("clforge");
  past_a_bound();
  before_a_bound();
  whole_rows();
  scattered();
  // LLVM knows the second condition on each way to the barrier, and would like to copy that.
  each_leaves("int f = 0; if (l < 5) { o[l] = 1; f = 1; } barrier(2); if (f) o[l] += 2;",
              first_five);
  // The first sum leaves a value of each work-item behind, which the others must not count.
  each_leaves(
      "int all = work_group_reduce_add(1); if (l < 3 || l >= 40) return;"
      "o[l] = all + 100 * work_group_reduce_add(1) + 10000 * work_group_scan_exclusive_add(1);",
      count_and_rank);
  each_leaves("local int t[64]; t[l] = -1; o[l] = 7; barrier(3); if (l < 19) return;"
              "event_t e = async_work_group_copy(t, o, 19, 0); wait_group_events(1, &e);"
              "o[l] = t[l % 19] + l + 1;",
              copied);
  swap(WAIT_ALL, "");
  swap("__attribute__((noinline)) " WAIT_ALL, "");
  swap("__attribute__((optnone)) " WAIT_ALL, "");
  swap("__attribute__((used)) " WAIT_ALL, "-cl-opt-disable");
  swap("void inner(void) { barrier(2); } void wait_all(void) __attribute__((alias(\"inner\")));",
       "");
  swap("void inner(void) { barrier(2); } void wait_all(void) { [[clang::noinline]] inner(); }", "");
}
