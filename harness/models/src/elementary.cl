// LLVM's own intrinsics that a GPU's back end makes of its estimate instructions, and a processor's
// would leave to the C library. Other people's libraries use them. Each is accurate here, so a
// model cannot find an error that comes from such an estimate.
#define ELEMENTARY(name) \
  double model_##name(double x) { return name(x); }
ELEMENTARY(sin)
ELEMENTARY(cos)
ELEMENTARY(exp)
ELEMENTARY(exp2)
ELEMENTARY(exp10)
ELEMENTARY(log)
ELEMENTARY(log2)
ELEMENTARY(log10)

double model_ldexp(double x, int n) { return ldexp(x, n); }
