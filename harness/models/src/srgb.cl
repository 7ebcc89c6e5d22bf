// The sRGB curve, as the OpenCL specification's conversion rules give it.

static double srgb_to_linear(double c) {
  return c <= 0.04045 ? c / 12.92 : exact_exp2(2.4 * exact_log2((c + 0.055) / 1.055));
}

// The caller saturates the result.
static double linear_to_srgb(double c) {
  return c < 0.0031308 ? 12.92 * c : 1.055 * exact_exp2(exact_log2(c) / 2.4) - 0.055;
}
