// Loads and stores a `vstored` in SPACE, with only the alignment of one `stored` element. A
// 3-vector is accessed lane by lane, as a vector access would touch a fourth element.

INTERNAL vstored JOIN(load_, SPACE)(const SPACE stored *p) {
#if WIDTH == 3
  return (vstored)(p[0], p[1], p[2]);
#else
  typedef vstored unaligned __attribute__((aligned(sizeof(stored))));
  return *(const SPACE unaligned *)p;
#endif
}

#if WRITABLE
INTERNAL void JOIN(store_, SPACE)(vstored value, SPACE stored *p) {
#if WIDTH == 3
  p[0] = value.s0;
  p[1] = value.s1;
  p[2] = value.s2;
#else
  typedef vstored unaligned __attribute__((aligned(sizeof(stored))));
  *(SPACE unaligned *)p = value;
#endif
}
#endif
