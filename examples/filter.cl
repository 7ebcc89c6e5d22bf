// Blurs an image, maps its tones, and darkens its corners.
kernel void filter(read_only image2d_t from, write_only image2d_t to, float exposure) {
  const sampler_t edge =
      CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 at = (int2)((int)get_global_id(0), (int)get_global_id(1));

  float4 sum = 0;
  float weights = 0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      float weight = exp(-0.7F * (float)(x * x + y * y) / exposure);
      sum += weight * read_imagef(from, edge, at + (int2)(x, y));
      weights += weight;
    }
  }
  float4 toned = tanh(exposure * sum / weights);
  float4 shown = pow(toned, (float4)(1 / 2.2F));

  float2 offset = convert_float2(at) / convert_float2(get_image_dim(from)) - 0.5F;
  write_imagef(to, at, (float4)(shown.xyz * cos(2 * length(offset)), 1));
}
