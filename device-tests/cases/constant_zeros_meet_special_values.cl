// Mesa takes a product with a constant zero for zero, also where the constant is the argument of a function that it inlines.
/*!
[config]
global_size: 4 0 0

[test]
kernel_name: k_float
arg_out: 0 buffer int8[4] 0 1 3 2 0 1 4 4  1 0 2 3 1 0 5 5  6 6 6 6 1 0 0 0  0 1 3 2 6 6 2 2
arg_in: 1 buffer float[4] 2 -2 -0.0 inf

[test]
kernel_name: k_double
arg_out: 0 buffer int8[4] 0 1 3 2 0 1 4 4  1 0 2 3 1 0 5 5  6 6 6 6 1 0 0 0  0 1 3 2 6 6 2 2
arg_in: 1 buffer double[4] 2 -2 -0.0 inf

[test]
kernel_name: k_half
arg_out: 0 buffer int8[4] 0 1 3 2 0 1 4 4  1 0 2 3 1 0 5 5  6 6 6 6 1 0 0 0  0 1 3 2 6 6 2 2
arg_in: 1 buffer half[4] 2 -2 -0.0 inf

[test]
kernel_name: operators
arg_out: 0 buffer int4[4] 0 4 5 0  1 5 4 0  1 0 0 0  6 2 3 6
arg_in: 1 buffer half[4] 2 -2 -0.0 inf

[test]
kernel_name: choices
arg_out: 0 buffer uint4[4] 0xbf800000 0x3f800000 0x80000000 0xbf800000  0 0x80000000 0x3f800000 0  0xbf800000 0x80000000 0x3f800000 0  0 0x3f800000 0x80000000 0xbf800000
arg_in: 1 buffer int[4] 15 0 1 14
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CLASS(x) (isnan(x) ? 6 : ((x) == 0 ? 0 : isinf(x) ? 2 : 4) + signbit(x))

#define KERNEL(T) \
  kernel void k_##T(global int8 *y, global const T *all) { \
    T x = all[get_global_id(0)], zero = 0; \
    y[get_global_id(0)] = (int8)(CLASS(zero / x), CLASS(-zero / x), CLASS(x / -zero), CLASS(x / zero), \
                                 CLASS(fma(x, zero, -zero)), CLASS(fma(-zero, x, -zero)), \
                                 CLASS(fma(x, (T)3, zero)), CLASS(fma((T)3, x, zero))); \
  }

KERNEL(float)
KERNEL(double)
KERNEL(half)

kernel void operators(global int4 *y, global const half *all) {
  half x = all[get_global_id(0)], zero = 0;
  y[get_global_id(0)] = (int4)(CLASS(x * zero), CLASS(x + zero), CLASS(zero - x), CLASS(x - x));
}

kernel void choices(global uint4 *y, global const int *all) {
  int x = all[get_global_id(0)];
  y[get_global_id(0)] = (uint4)(as_uint(x & 1 ? -1.0f : 0.0f), as_uint(x > 1 ? 1.0f : -0.0f),
                                as_uint(x > 2 ? -0.0f : 1.0f), x > 3 ? 0xbf800000 : 0);
}
