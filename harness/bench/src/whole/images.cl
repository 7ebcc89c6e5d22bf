// Filters on images of several formats.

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

constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

float grey_at(read_only image2d_t in, int x, int y) {
  return read_imagef(in, nearest, (int2)(x, y)).x;
}

// The magnitude of the Sobel gradient of an image with one channel.
kernel void grey_edges(write_only image2d_t out, read_only image2d_t in) {
  int x = get_global_id(0), y = get_global_id(1);
  float falling = grey_at(in, x + 1, y + 1) - grey_at(in, x - 1, y - 1);
  float rising = grey_at(in, x + 1, y - 1) - grey_at(in, x - 1, y + 1);
  float dx = falling + rising + 2 * (grey_at(in, x + 1, y) - grey_at(in, x - 1, y));
  float dy = falling - rising + 2 * (grey_at(in, x, y + 1) - grey_at(in, x, y - 1));
  write_imagef(out, (int2)(x, y), (float4)(0.25f * sqrt(dx * dx + dy * dy)));
}

// Turns an image of floats about its centre.
kernel void float_rotation(write_only image2d_t out, read_only image2d_t in) {
  const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = 0.5f * convert_float2(get_image_dim(in)), d = convert_float2(at) - centre;
  float2 turned = (float2)(0.96f * d.x - 0.28f * d.y, 0.28f * d.x + 0.96f * d.y);
  write_imagef(out, at, read_imagef(in, linear, centre + turned));
}

// The least value around each pixel of an image of unsigned integers.
kernel void integer_erosion(write_only image2d_t out, read_only image2d_t in) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  uint4 least = UINT_MAX;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      least = min(least, read_imageui(in, nearest, at + (int2)(dx, dy)));
  write_imageui(out, at, least);
}

#define TILE 16

// Sharpens an image. Each work-group first copies its pixels and their border to local memory.
kernel void tiled_sharpen(write_only image2d_t out, read_only image2d_t in) {
  local float4 tile[TILE + 2][TILE + 2];
  int x = get_local_id(0), y = get_local_id(1);
  int2 corner = (int2)(get_group_id(0), get_group_id(1)) * TILE;
  for (int row = y; row < TILE + 2; row += TILE)
    for (int column = x; column < TILE + 2; column += TILE)
      tile[row][column] = read_imagef(in, nearest, corner + (int2)(column - 1, row - 1));
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 around = tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2];
  write_imagef(out, corner + (int2)(x, y), 1.8f * tile[y + 1][x + 1] - 0.2f * around);
}
