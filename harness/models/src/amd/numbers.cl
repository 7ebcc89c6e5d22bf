// AMDGPU's intrinsics on floating-point numbers, as AMD's instruction set manuals describe them.
// Where only an error is specified, the model is within that, and no more like the hardware.

half2 MODEL(cvt_pkrtz)(float x, float y) { return convert_half2_rtz((float2)(x, y)); }

static float flushed(float x) { return fabs(x) < FLT_MIN ? copysign(0.0f, x) : x; }

float MODEL(rsq_f32)(float x) { return (float)(1 / sqrt((double)flushed(x))); }
double MODEL(rsq)(double x) { return 1 / sqrt(x); }
double MODEL(rcp)(double x) { return 1 / x; }
float MODEL(exp2_f32)(float x) { return flushed(exp2(x)); }

// Their unit is a whole turn.
double MODEL(sin)(double x) { return sinpi(2 * x); }
double MODEL(cos)(double x) { return cospi(2 * x); }

float MODEL(fmed3_f32)(float x, float y, float z) {
  if (isnan(x) || isnan(y) || isnan(z))
    return fmin(fmin(x, y), z);
  return fmax(fmin(x, y), fmin(fmax(x, y), z));
}

// A mask has a bit for each class: two of NaN, and then from -infinity up to +infinity.
#define BY_TYPE(suffix, Real, Bits, Exponent, exponent_suffix, quiet) \
  bool MODEL(class_##suffix)(Real x, uint mask) { \
    int size = isinf(x) ? 3 : isnormal(x) ? 2 : x != 0; \
    int bit = isnan(x) ? as_##Bits(x) >> (quiet) & 1 : signbit(x) ? 5 - size : 6 + size; \
    return mask >> bit & 1; \
  } \
  Real MODEL(fract_##suffix)(Real x) { \
    Real fraction = x - floor(x); \
    return fraction == 1 ? as_##Real((Bits)(as_##Bits(fraction) - 1)) : fraction; \
  } \
  Real MODEL(frexp_mant_##suffix)(Real x) { \
    int exponent; \
    return frexp(x, &exponent); \
  } \
  Exponent MODEL(frexp_exp_##exponent_suffix##_##suffix)(Real x) { \
    int exponent; \
    frexp(x, &exponent); \
    return (Exponent)exponent; \
  }
BY_TYPE(f16, half, ushort, short, i16, 9)
BY_TYPE(f32, float, uint, int, i32, 22)
BY_TYPE(f64, double, ulong, int, i32, 51)

// 53 bits of 2 / pi, at their own scale. For a large x they start later, past those that would
// give only whole turns, and for the largest they are 2^128 times too large.
double MODEL(trig_preop_f64)(double x, uint segment) {
  static constant uint words[] = {TWO_OVER_PI};
  const int exponent = (int)(as_ulong(x) >> 52 & 0x7ff);
  const int first = 53 * (int)(segment & 31) + max(exponent - 1077, 0);
  ulong bits = 0;
  for (int at = first; at < first + 53; at++)
    bits = bits << 1 | (at < 1200 ? words[at / 32] >> (31 - at % 32) & 1 : 0);
  return ldexp((double)bits, (exponent >= 1968 ? 128 : 0) - 53 - first);
}
