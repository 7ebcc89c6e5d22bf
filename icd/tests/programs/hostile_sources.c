// A source that would end clang or LLVM fails its own build at the worst.
#include "check.h"

#define SEVEN "kernel void k(global int *a) { *a = 7; }"

static void fails_with(const char *text, const char *words) {
  static char log[1 << 16];
  cl_program program = source(text);
  EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  snprintf(cause, sizeof cause, "%s", log);
  HOLDS(strstr(log, words));
  EQUAL(result_of(kernel_of(SEVEN, "")), 7);
}

static const char *repeating(const char *head, const char *part, int times, const char *tail) {
  static char text[1 << 24];
  char *end = stpcpy(text, head);
  for (int i = 0; i < times; i++)
    end = stpcpy(end, part);
  strcpy(end, tail);
  return text;
}

int main(void) {
  start_on("clforge");
  const char *pragmas = "#pragma clang __debug crash\n"
                        "#pragma clang __debug parser_crash\n"
                        "#pragma clang __debug assert\n"
                        "#pragma clang __debug llvm_fatal_error\n"
                        "#pragma clang __debug llvm_unreachable\n"
                        "#pragma clang __debug overflow_stack\n" SEVEN;
  EQUAL(result_of(kernel_of(pragmas, "")), 7);

  const char *start = "kernel void k(global int *a) { *a = ";
  EQUAL(result_of(kernel_of(repeating(start, "!", 1000, "5; }"), "")), 1);
  EQUAL(result_of(kernel_of(repeating(start, "*a + 1 + ", 15000, "5; }"), "")), 15005);
  fails_with(repeating(start, "!", 100000, "5; }"), "nested too deeply");
  fails_with(repeating(start, "a[1] ? 1 : ", 100000, "2; }"), "nested too deeply");
  fails_with(repeating("#if ", "!", 1000000, "5\n#endif"), "nested too deeply");
  fails_with("#include \"/dev/zero\"\n", "cannot open file");
  // LLVM's code generator gives up on this source.
  fails_with("uint tid(void) __asm__(\"llvm.nvvm.read.ptx.sreg.tid.x\");"
             "kernel void k(global int *a) { *a = tid(); }",
             "llvm.nvvm.read.ptx.sreg.tid.x");
}
