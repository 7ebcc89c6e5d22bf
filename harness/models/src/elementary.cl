// LLVM's generic intrinsics that AMD's code generator expands around its estimates of exp2 and
// log2. Other libraries than clforge's use them. A CPU's code generator would call the C library.

#define LOG2_10 0x1.a934f0979a371p1

// Each family of GPUs defines these two.
float model_exp2(float x);
float model_log2(float x);

// Returns 2^t. The expansion takes the integer part of t off in extra precision, so only the
// fraction goes through the estimate.
static float exp2_in_parts(double t) {
  double near = fmin(fmax(t, -300), 300), n = rint(near);
  return t != t ? (float)t : (float)scale(model_exp2((float)(near - n)), (int)n);
}

float model_exp(float x) { return exp2_in_parts(x / LN_2); }
float model_exp10(float x) { return exp2_in_parts(x * LOG2_10); }
float model_log(float x) { return (float)(model_log2(x) * LN_2); }
float model_log10(float x) { return (float)(model_log2(x) / LOG2_10); }

double model_ldexp(double x, int n) { return scale(x, n); }
