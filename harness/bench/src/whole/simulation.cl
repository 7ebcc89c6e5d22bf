// Kernels that are bound by arithmetic, and have loops and branches that diverge.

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

// The brightness of the nearest sphere along each ray. A sphere's fourth component is its radius.
kernel void ray_spheres(global float *brightness, global const float4 *spheres, int count) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0), hit = -1;
  float3 ray = normalize((float3)(2.0f * x / side - 1, 2.0f * y / side - 1, 1));
  float3 eye = (float3)(0.5f, 0.5f, -0.6f);
  float nearest = MAXFLOAT;
  for (int i = 0; i < count; i++) {
    float3 to_centre = spheres[i].xyz - eye;
    float radius = 0.15f * spheres[i].w, along = dot(to_centre, ray);
    float discriminant = along * along - dot(to_centre, to_centre) + radius * radius;
    if (discriminant < 0)
      continue;
    float t = along - sqrt(discriminant);
    if (t > 0 && t < nearest) {
      nearest = t;
      hit = i;
    }
  }
  float shade = 0.1f;
  if (hit >= 0) {
    float3 normal = normalize(eye + nearest * ray - spheres[hit].xyz);
    shade += fmax(dot(normal, (float3)(0.48f, 0.6f, -0.64f)), 0.0f);
  }
  brightness[y * side + x] = shade;
}

// Advances a permuted congruential generator, and returns a number in (0, 1].
float next_uniform(ulong *state) {
  ulong old = *state;
  *state = old * 6364136223846793005UL + 1442695040888963407UL;
  uint bits = rotate((uint)(((old >> 18) ^ old) >> 27), (uint)(old >> 59));
  return ((bits >> 8) + 1) * 0x1p-24f;
}

// The mean price along a geometric Brownian path, whose steps come from the Box-Muller transform.
kernel void random_walk(global float *means, global const ulong *seeds, int steps) {
  int i = get_global_id(0);
  ulong state = seeds[i];
  float price = 100, sum = 0;
  for (int k = 0; k < steps; k++) {
    float radius = sqrt(-2 * log(next_uniform(&state)));
    price *= exp(0.001f + 0.02f * radius * cospi(2 * next_uniform(&state)));
    sum += price;
  }
  means[i] = sum / steps;
}
