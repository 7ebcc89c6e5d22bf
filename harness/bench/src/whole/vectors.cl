// Kernels that are written on vector types, and kernels on packed bytes.

// A Chebyshev series by Clenshaw's recurrence, which is one chain of dependent operations.
kernel void float8_series(global float8 *out, global const float8 *x, constant float *coefficients,
                          int degree) {
  int i = get_global_id(0);
  float8 twice = 2 * x[i], last = 0, before = 0;
  for (int k = degree; k > 0; k--) {
    float8 next = mad(twice, last, coefficients[k] - before);
    before = last;
    last = next;
  }
  out[i] = mad(x[i], last, coefficients[0] - before);
}

// Scrambles integers with rounds of a multiplication and a shift.
kernel void uint8_scramble(global uint8 *out, global const uint8 *keys, int rounds) {
  int i = get_global_id(0);
  uint8 key = keys[i];
  for (int k = 0; k < rounds; k++) {
    key = key * 0x9e3779b1 + (uint)k;
    key ^= key >> 15;
  }
  out[i] = key;
}

// Converts a frame in NV12, which has a pair of chroma bytes for each 2 by 2 pixels, to RGBA.
kernel void nv12_to_rgba(global uchar4 *rgba, global const uchar *luma, global const uchar *chroma,
                         int width) {
  int x = get_global_id(0), y = get_global_id(1), pair = y / 2 * width + (x & ~1);
  int bright = 298 * (luma[y * width + x] - 16) + 128;
  int u = chroma[pair] - 128, v = chroma[pair + 1] - 128;
  int4 colour = (int4)(bright + 409 * v, bright - 100 * u - 208 * v, bright + 516 * u, 255 << 8);
  rgba[y * width + x] = convert_uchar4_sat(colour >> 8);
}

// Converts pixels of three bytes to grey.
kernel void rgb_to_grey(global uchar *grey, global const uchar *rgb, int count) {
  int i = get_global_id(0);
  if (i < count)
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}
