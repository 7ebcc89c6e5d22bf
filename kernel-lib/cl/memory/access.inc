// Moves the lanes of a `vstored` from and to SPACE, with the alignment of one `stored` element.
// A whole 3-vector access would touch a fourth element, so those go lane by lane.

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
