// erfc goes on into the subnormal numbers, where many libraries give up and return 0.
/*!
[config]
kernel_name: k
global_size: 4 0 0

[test]
arg_in: 0 buffer float[4] 9.25 9.5 9.625 9.875
arg_out: 0 buffer float[4] 0x1.6e0c9p-128 0x1.a448p-135 0x1.2fep-138 0x1.2p-145 tolerance 1 ulp
!*/
kernel void k(global float *x) { x[get_global_id(0)] = erfc(x[get_global_id(0)]); }
