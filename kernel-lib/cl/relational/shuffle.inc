// The shuffles of one SCALAR from vectors of SOURCE_WIDTH lanes. Part of shuffle.cl. With a
// constant mask, LLVM folds the moves of the lanes into one shufflevector.

EXPORT vscalar _cl_shuffle(vsource x, vunsigned mask) {
  vsource_bits source = AS(vsource_bits, x);
  vunsigned y = 0;
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    y[i] = source[mask[i] % SOURCE_WIDTH];
  return AS(vscalar, y);
}

EXPORT vscalar _cl_shuffle2(vsource x, vsource y, vunsigned mask) {
  vunsigned first = AS(vunsigned, _cl_shuffle(x, mask));
  vunsigned second = AS(vunsigned, _cl_shuffle(y, mask));
  return AS(vscalar, (mask & (vunsigned)SOURCE_WIDTH) == (vunsigned)0 ? first : second);
}
