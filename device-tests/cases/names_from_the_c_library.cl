// A program may define the names of C's library functions. LLVM must neither fold their calls as C's, nor call them for a copy.
/*!
[config]
kernel_name: memset

[test]
arg_in: 0 buffer int[1024] repeat 3
arg_out: 1 buffer int[1024] repeat 3
arg_out: 2 buffer float[2] 42 6
!*/
typedef struct {
  int values[1024];
} block;

__attribute__((noinline)) float sinf(float x) { return x + 41; }
__attribute__((noinline)) int memcpy(int x) { return 2 * x; }

kernel void memset(global const block *in, global block *copy, global float *out) {
  *copy = *in;
  out[0] = sinf(1);
  out[1] = memcpy(in->values[0]);
}
