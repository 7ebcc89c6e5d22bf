// Prints bytes that are not UTF-8, and numbers with C's lengths and stars. The locale, whose
// decimal point is a comma, must not reach the kernel.
#include "check.h"
#include <locale.h>

int main(void) {
  HOLDS(setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ',');
  start_on("clforge");
  const char *text = "kernel void k() {"
                     "  printf(\"caf\xe9 %s %c|\", \"\xff\xfe\", 0x80);"
                     "  printf(\"%zu %lld %llu %lli|\", get_global_size(0), -4L, ~0ULL, -2LL);"
                     "  printf(\"%*d %.*s %-*.*f %s|\", 3, 7, 2, \"abc\", 5, 1, 2.5f, \"end\");"
                     "  printf(\"%.2f\\n\", 0.5f); }";
  OK(clEnqueueTask(queue, kernel_of(text, ""), ALONE));
  OK(clFinish(queue));
}
