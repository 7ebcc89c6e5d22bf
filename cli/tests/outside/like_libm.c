// Prints what a program sees of libm's errors: errno, the exceptions and the class of each result.
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

static const double VALUES[] = {0,   -0.0, 1,    -1,    0.5,      -2,        3,
                                200, -200, 2000, -2000, INFINITY, -INFINITY, NAN};
enum { COUNT = sizeof VALUES / sizeof *VALUES };

#define SHOW(name, ...) \
  do { \
    errno = 0; \
    feclearexcept(FE_ALL_EXCEPT); \
    volatile __typeof__(name(__VA_ARGS__)) y = name(__VA_ARGS__); \
    int error = errno, raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); \
    printf(#name "(%g, %g): errno %d, raised %d, class %d, negative %d\n", a, b, error, raised, \
           fpclassify(y), !isnan(y) && signbit(y)); \
  } while (0);
#define UNARY(name) SHOW(name, a) SHOW(name##f, a)
#define BINARY(name) SHOW(name, a, b) SHOW(name##f, a, b)

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    double a = VALUES[i], b = 0;
    UNARY(acos)
    UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cos)
        UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1)
            UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(sin) UNARY(sinh) UNARY(tan)
                UNARY(tanh) for (int j = 0; j < COUNT; j++) {
      b = VALUES[j];
      BINARY(atan2) BINARY(hypot) BINARY(pow)
    }
  }
}
