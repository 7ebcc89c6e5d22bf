// What GNU C adds to a kernel either works, or fails the build with its cause.
#include "check.h"

static void gives_7(const char *text) { EQUAL(result_of(kernel_of(text, "")), 7); }

static void is_refused(const char *text, const char *words) {
  cl_program program = source(text);
  EQUAL(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
  static char log[16384];
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  if (!strstr(log, words))
    fprintf(stderr, "%s\n", log);
  HOLDS(strstr(log, words));
}

// `n` is 0, which the compiler does not know.
#define KERNEL(body) "kernel void k(global int *o) { int n = get_global_id(0); " body " }"

int main(void) {
  start_on("clforge");
  gives_7("__attribute__((used)) constant int v = 7;" KERNEL("*o = v;"));
  gives_7("__attribute__((used, retain)) int f(void) { return 7 + get_local_id(0); }" KERNEL(
      "*o = f();"));
  gives_7(KERNEL("__attribute__((used)) local int a[2]; a[n] = 7; barrier(1); *o = a[0];"));
  gives_7("__attribute__((annotate(\"a\"))) constant int v[2] = {7};" KERNEL("*o = v[n];"));
  gives_7("__attribute__((section(\".data\"), noinline)) int f(int n) { return 7 + n; }" KERNEL(
      "*o = f(n);"));
  gives_7("__attribute__((minsize, noinline)) int f(int n) { return (7ULL + n) << 70 >> (70 + n); "
          "}" KERNEL("*o = f(n);"));
  gives_7(KERNEL("int *p = __builtin_alloca(4 * n + 4); p[n] = 7; *o = p[2 * n];"));
  gives_7(
      KERNEL("if (n < 5) { int *p = __builtin_alloca(8); p[n] = 7; barrier(1); *o = p[2 * n]; }"));

  is_refused(KERNEL("int *p = __builtin_alloca(4 * n + 4); p[n] = 7; barrier(1); *o = p[2 * n];"),
             "__builtin_alloca needs a constant size");
  is_refused(
      KERNEL("while (*o) { int *p = __builtin_alloca(8); p[n] = 0; barrier(1); *o = p[*o]; }"),
      "cannot be in a loop");
  is_refused("__attribute__((constructor)) void f(void) {}" KERNEL(""), "constructor");
  is_refused("long __clforge_wait(long);" KERNEL("*o = __clforge_wait(1);"),
             "for the library alone");
  is_refused("constant char a[1L << 40] = {0};" KERNEL("*o = ((volatile constant char *)a)[n];"),
             "limit of 1 GiB");
}
