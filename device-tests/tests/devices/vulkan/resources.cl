// What a shader has in place of arguments and addresses.
/*!
[config]
global_size: 1 0 0

[test]
name: values beyond the push constants
kernel_name: values
arg_out: 0 buffer long[5] -3 16 0x100000002 9 7
arg_in: 1 char -3
arg_in: 2 long16 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
arg_in: 3 long 0x100000002
arg_in: 4 short3 7 8 9
arg_in: 5 buffer int[1] NULL

[test]
name: a pointer that is chosen at run time
kernel_name: chosen
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 buffer uchar[4] 1 2 3 4
arg_out: 0 buffer uchar[4] 101 2 3 4
arg_in: 1 buffer uchar[4] 5 6 7 8
arg_out: 1 buffer uchar[4] 5 106 7 8
arg_out: 2 buffer uchar2[4] 20 30  21 30  122 30  23 130

[test]
name: counters
kernel_name: counters
global_size: 12 0 0
local_size: 4 0 0
arg_out: 0 buffer int[6] 1 1 1 1 1 1
arg_out: 1 buffer int[6] 2 2 2 2 2 2
arg_out: 2 buffer int[12] repeat 3

[test]
name: typed buffers
kernel_name: texels
global_size: 3 0 0
arg_in: 0 image uchar2 0 255 51 102 255 0 image_type 1d_buffer image_width 3 \
  image_channel_order RG image_channel_data_type UNORM_INT8
arg_out: 1 image half4 1 0 0 1  0.199951171875 0.39990234375 0 1  0 1 0 1 image_type 1d_buffer image_width 3 \
  image_channel_order RGBA image_channel_data_type HALF_FLOAT

[test]
name: a barrier in work-groups of two sizes
kernel_name: reversed
dimensions: 2
global_size: 3 3 0
local_size: 2 3 0
arg_out: 0 buffer int[9] 7 6 8  4 3 5  1 0 2
arg_in: 1 local int[6]

[test]
name: operations whose results Vulkan leaves open
kernel_name: exact
arg_in: 0 buffer float[4] 1 3 0x1.000002p0 0x1p-140
arg_out: 1 buffer float[4] 0x1.555556p-2 0x1.bb67aep0 0x1p-46 0x1.56p-142
arg_in: 2 buffer int[2] -7 3
arg_out: 2 buffer int[2] -1 -2
!*/
#include <clforge_shader.h>

kernel void values(global long *out, char a, long16 b, long c, short3 d, global int *none) {
  out[0] = a, out[1] = b.sf, out[2] = c, out[3] = d.z, out[4] = none ? *none : d.x;
}

kernel void chosen(global uchar *a, global uchar *b, global uchar2 *out) {
  uint i = get_global_id(0);
  local uchar shared[4];
  uchar own[4] = {30, 30, 30, 30};
  shared[i] = 20 + i;
  uchar *all[4] = {a, b, shared, own};
  all[i][i] += 100;
  out[i] = (uchar2)(shared[i], own[i]);
}

kernel void counters(global int *up, global int *down, global int *each) {
  if (get_global_id(0) % 2 == 0)
    up[clforge_counter_increment(up)] = 1;
  else
    down[6 + (int)clforge_counter_decrement(down)] = 2;
  each[clforge_ticket()] = 3;
}

kernel void texels(read_only image1d_buffer_t from, write_only image1d_buffer_t to) {
  int x = get_global_id(0);
  write_imagef(to, get_image_width(to) - 1 - x, read_imagef(from, x));
}

kernel void reversed(global int *out, local int *shared) {
  size_t count = get_local_size(0) * get_local_size(1);
  shared[get_local_linear_id()] = get_global_linear_id();
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_linear_id()] = shared[count - 1 - get_local_linear_id()];
}

kernel void exact(global const float *in, global float *out, global int *whole) {
  out[0] = in[0] / in[1];
  out[1] = sqrt(in[1]);
  out[2] = fma(in[2], in[2], -(in[2] * in[2]));
  out[3] = in[3] / in[1];
  int a = whole[0], b = whole[1];
  whole[0] = a % b, whole[1] = (a - 1) / b;
}
