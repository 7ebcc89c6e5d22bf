// A kernel's `long double` arithmetic has all the bits that the C compiler's binary128 has.
#include "check.h"

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

enum { PAIRS = 20000 };

static unsigned long next(void) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

// Runs of ones and of zeros make ties and cancellations, and most exponents are near 1 or an end.
static quad number(void) {
  unsigned __int128 bits = (unsigned __int128)next() << 64 | next();
  unsigned __int128 run = ~(unsigned __int128)0 >> next() % 128 << next() % 128;
  bits = (unsigned __int128[]){bits, run, ~run}[next() % 3] << 16 >> 16;
  unsigned long spread = next() % (next() % 2 ? 3 : 120);
  unsigned long field =
      (unsigned long[]){spread, 16383 - spread, 32767 - spread, next() % 32768}[next() % 4];
  bits |= (unsigned __int128)(next() % 2 << 15 | field) << 112;
  quad x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

int main(void) {
  start_on("clforge");
  static quad in[PAIRS][2], out[PAIRS][4];
  for (int i = 0; i < PAIRS; i++) {
    in[i][0] = number();
    in[i][1] = number();
  }
  cl_kernel kernel =
      kernel_of("kernel void k(global long double *out, global long double *in) {"
                "  in += 2 * get_global_id(0); out += 4 * get_global_id(0);"
                "  long double a = in[0], b = in[1];"
                "  out[0] = a + b; out[1] = a - b; out[2] = a * b; out[3] = a / b; }",
                "");
  cl_mem results = buffer_of(sizeof out, NULL);
  set(kernel, 0, results);
  set(kernel, 1, buffer_of(sizeof in, in));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){PAIRS}, NULL, ALONE));
  OK(clEnqueueReadBuffer(queue, results, CL_TRUE, 0, sizeof out, out, ALONE));
  for (int i = 0; i < PAIRS; i++) {
    quad a = in[i][0], b = in[i][1], right[] = {a + b, a - b, a * b, a / b};
    for (int j = 0; j < 4; j++) {
      snprintf(cause, sizeof cause, "Pair %d, operation %d.", i, j);
      int same_sign = __builtin_signbit(out[i][j]) == __builtin_signbit(right[j]);
      HOLDS(__builtin_isnan(right[j]) ? __builtin_isnan(out[i][j])
                                      : out[i][j] == right[j] && same_sign);
    }
  }
}
