// The wave functions of clforge_shader.h. Every device's wave has at least four lanes.
/*!
[config]
global_size: 4 0 0
local_size: 4 0 0

[test]
name: votes
kernel_name: votes
arg_out: 0 buffer uint8[4] 0 1 0 1 2 0xa 0 1  1 0 0 1 2 0xa 0 1  2 0 0 1 2 0xa 0 1  3 0 0 1 2 0xa 0 1

[test]
name: values
kernel_name: values
arg_in: 0 buffer int[4] 3 -7 5 1
arg_out: 1 buffer int8[4] 2 -7 5 1 -7 1 2 8  2 -7 5 1 -7 5 2 -6  2 -7 5 1 -7 -7 2 8  2 -7 5 1 -7 3 2 -6
arg_out: 2 buffer float4[4] 1 -3.5 2.5 0.5  1 -3.5 2.5 2.5  1 -3.5 2.5 -3.5  1 -3.5 2.5 1.5
!*/
#include <clforge_shader.h>

kernel void votes(global uint8 *out) {
  uint lane = clforge_wave_lane(), odd = lane % 2;
  out[get_local_id(0)] =
      (uint8)(lane, clforge_wave_is_first(), clforge_wave_all(odd), clforge_wave_any(odd),
              clforge_wave_count_votes(odd), clforge_wave_ballot(odd).x, clforge_wave_id(),
              clforge_wave_count() * (clforge_wave_size() >= 4));
}

kernel void values(global const int *in, global int8 *out, global float4 *reals) {
  uint i = get_local_id(0);
  int x = in[clforge_non_uniform(i)], alike;
  if (i % 2 == 0)
    alike = clforge_wave_sum(x);
  else
    alike = -clforge_wave_sum(-x);
  out[i] = (int8)(clforge_wave_sum(x), clforge_wave_min(x), clforge_wave_max(x),
                  clforge_wave_min((uint)x), clforge_wave_max((uint)x), clforge_wave_read(x, 3 - i),
                  clforge_wave_sum((uint)x), alike);
  float y = x * 0.5f;
  reals[i] = (float4)(clforge_wave_sum(y), clforge_wave_min(y), clforge_wave_max(y),
                      clforge_wave_read(y, 3 - i));
}
