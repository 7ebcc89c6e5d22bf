// select and bitselect for one SCALAR. They work on integers, so the bits of a NaN are kept. Part
// of select.cl.

// The operator ?: tests a scalar for non-zero and a vector lane for its top bit, as `select` must.
EXPORT vscalar _cl_select(vscalar a, vscalar b, vsigned c) {
  return AS(vscalar, (vunsigned)(c ? AS(vunsigned, b) : AS(vunsigned, a)));
}

EXPORT vscalar _cl_select(vscalar a, vscalar b, vunsigned c) {
  return _cl_select(a, b, AS(vsigned, c));
}

EXPORT vscalar _cl_bitselect(vscalar a, vscalar b, vscalar c) {
  vunsigned mask = AS(vunsigned, c);
  return AS(vscalar, (vunsigned)((AS(vunsigned, a) & ~mask) | (AS(vunsigned, b) & mask)));
}
