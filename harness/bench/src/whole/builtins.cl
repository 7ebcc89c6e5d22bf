// Kernels that call builtins with a second result, and builtins on vectors.

// A discrete Fourier transform, straight from its definition.
kernel void fourier_sum(global float2 *spectrum, global const float *samples, int count) {
  int bin = get_global_id(0);
  float turn = -2 * M_PI_F * bin / get_global_size(0);
  float2 sum = 0;
  for (int k = 0; k < count; k++) {
    float cosine, sine = sincos(turn * k, &cosine);
    sum += samples[k] * (float2)(cosine, sine);
  }
  spectrum[bin] = sum;
}

// Folds each position into a box whose walls reflect, and reverses it after an odd number of walls.
kernel void fold_into_box(global float *folded, global const float *positions,
                          global const float *widths) {
  int i = get_global_id(0), walls;
  float rest = remquo(positions[i], widths[i], &walls);
  folded[i] = walls & 1 ? -rest : rest;
}

// The logarithm of the beta function's magnitude, negated where the function is negative.
kernel void log_beta(global float *out, global const float *a, global const float *b) {
  int i = get_global_id(0), sign_a, sign_b, sign_sum;
  float sum = lgamma_r(a[i], &sign_a) + lgamma_r(b[i], &sign_b) - lgamma_r(a[i] + b[i], &sign_sum);
  out[i] = sum * (float)(sign_a * sign_b * sign_sum);
}

// Compresses the range of each colour, and applies a display's gamma.
kernel void tone_curve(global float4 *out, global const float4 *colours) {
  int i = get_global_id(0);
  float4 exposed = 1 - exp(-1.5f * colours[i]);
  float4 encoded = 1.055f * pow(exposed, (float4)(1 / 2.4f)) - 0.055f;
  out[i] = clamp(select(encoded, 12.92f * exposed, exposed < 0.0031308f), 0.0f, 1.0f);
}

// Blinn-Phong shading of each point by several lights.
kernel void shade_points(global float4 *colours, global const float4 *points,
                         global const float4 *normals, constant float4 *lights, int count) {
  int i = get_global_id(0);
  float4 normal = normalize(normals[i]), view = normalize(-points[i]), colour = 0;
  for (int k = 0; k < count; k++) {
    float4 to_light = normalize(lights[k] - points[i]);
    float diffuse = fmax(dot(normal, to_light), 0.0f);
    float gloss = pown(fmax(dot(normal, normalize(to_light + view)), 0.0f), 16);
    float fading = smoothstep(0.0f, 8.0f, distance(lights[k], points[i]));
    colour += mix((float4)(0.8f, 0.5f, 0.3f, 1) * diffuse + gloss, (float4)0.05f, fading);
  }
  colours[i] = colour;
}
