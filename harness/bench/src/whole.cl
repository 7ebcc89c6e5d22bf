// The benchmark's whole kernels, which are typical of applications. Each writes its first argument.

// The price of a European call option, for each spot price, strike and term.
kernel void black_scholes(global float *price, global const float *spot, global const float *strike,
                          global const float *years, int count) {
  const float rate = 0.02f, volatility = 0.3f;
  int i = get_global_id(0);
  if (i >= count)
    return;
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5f * spread;
  float above = 1 + erf(d1 * M_SQRT1_2_F), exercised = 1 + erf((d1 - spread) * M_SQRT1_2_F);
  price[i] = 0.5f * (spot[i] * above - strike[i] * exp(-rate * years[i]) * exercised);
}

// The gravitational acceleration of each body. The fourth component of a body is its mass.
kernel void n_body(global float4 *acceleration, global const float4 *bodies, int count) {
  float4 own = bodies[get_global_id(0)], sum = 0;
  for (int other = 0; other < count; other++) {
    float4 d = bodies[other] - own;
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    sum.xyz += bodies[other].w * inverse * inverse * inverse * d.xyz;
  }
  acceleration[get_global_id(0)] = sum;
}

kernel void mandelbrot(global int *turns, int side, int limit) {
  int column = get_global_id(0), row = get_global_id(1), n = 0;
  float cx = 3.0f * column / side - 2.25f, cy = 3.0f * row / side - 1.5f, x = 0, y = 0;
  for (; n < limit && x * x + y * y <= 4; n++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  turns[row * side + column] = n;
}

#define TILE 16

kernel void matrix_product(global float *product, global const float *a, global const float *b,
                           int side) {
  local float from_a[TILE][TILE], from_b[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < side; start += TILE) {
    from_a[y][x] = a[row * side + start + x];
    from_b[y][x] = b[(start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += from_a[y][k] * from_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  product[row * side + column] = sum;
}

// The sum of each work-group.
kernel void reduction(global float *sums, global const float *x, local float *partial) {
  int own = get_local_id(0);
  partial[own] = x[get_global_id(0)];
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step)
      partial[own] += partial[own + step];
  }
  if (own == 0)
    sums[get_group_id(0)] = partial[0];
}

kernel void resize(write_only image2d_t out, read_only image2d_t in) {
  const sampler_t sampler =
      CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out));
  write_imagef(out, at, read_imagef(in, sampler, centre));
}

kernel void blur(write_only image2d_t out, read_only image2d_t in) {
  const sampler_t sampler =
      CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      sum += read_imagef(in, sampler, at + (int2)(dx, dy));
  write_imagef(out, at, sum * (1.0f / 25));
}
