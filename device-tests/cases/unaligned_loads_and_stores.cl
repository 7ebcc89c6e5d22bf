// vloadn and vstoren need only the alignment of an element, whatever the pointer came from.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 buffer double[9] 0 1 2 3 4 5 6 7 8
arg_in: 1 buffer double[13] repeat -1
arg_out: 1 buffer double[13] -1 1 2 3 4 5 6 7 8 6 7 8 -1
!*/
kernel void k(constant double *in, global double *out) {
  vstore8(vload8(0, in + 1), 0, out + 1);
  vstore3(vload3(2, in), 3, out);
}
