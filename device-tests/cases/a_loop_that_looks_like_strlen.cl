// LLVM would make this loop a call of strlen, which no runtime has.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 buffer char[5] 3 2 1 0 9
arg_out: 1 buffer long[1] 3
!*/
kernel void k(global const char *text, global long *out) {
  long length = 0;
  while (text[length] != 0)
    length++;
  *out = length;
}
