// Repeated squaring loses digits here, and a float cannot hold the last exponent, which is odd.
/*!
[config]
kernel_name: k
global_size: 5 0 0

[test]
arg_in: 0 buffer float[5] 0x1.003afcp+0 -13.5 0x1.ffa44p-1 0x1.b33334p+0 -1
arg_in: 1 buffer int[5] 30001 -35 -20000 150 2147483647
arg_out: 0 buffer float[5] 0x1.ea6956p+38 -0x1.7e668p-132 0x1.270788p+20 0x1.c727fep+114 -1 tolerance 1 ulp
!*/
kernel void k(global float *x, global const int *n) {
  size_t i = get_global_id(0);
  x[i] = pown(x[i], n[i]);
}
