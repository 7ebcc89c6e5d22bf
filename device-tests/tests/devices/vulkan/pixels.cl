// A fragment shader, in one module with a compute shader.
#include <clforge_shader.h>

kernel void shade(global float4 *out, float least) {
  float2 at = clforge_pixel_position().xy, wave = sin(at);
  float2 slope = clforge_ddx(wave) + clforge_ddy(wave);
  slope += clforge_ddx_coarse(wave) * clforge_ddy_coarse(wave);
  slope += clforge_ddx_fine(wave) * clforge_ddy_fine(wave);
  if (slope.x < least)
    clforge_discard();
  out[(int)at.y * 64 + (int)at.x] = (float4)(slope, clforge_fwidth(wave));
}

kernel void clear(global float4 *out) {
  local float4 color;
  color = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = color;
}
