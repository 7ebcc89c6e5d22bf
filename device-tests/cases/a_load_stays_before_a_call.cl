// The call overwrites what was loaded. A masked load in place of the `select` would read the new values.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 buffer int[4] 1 2 3 4
arg_in: 1 buffer int[4] 0 1 0 1
arg_out: 2 buffer int[4] 1 12 3 14
!*/
__attribute__((noinline)) int4 add_ten(global int4 *p) { return *p += 10; }

kernel void k(global int4 *p, global const int4 *wants_new, global int4 *out) {
  int4 old = *p, new = add_ten(p);
  *out = *wants_new == 0 ? old : new;
}
