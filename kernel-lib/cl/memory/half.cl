// vload_half and vstore_half, and their aligned forms vloada_half and vstorea_half. The aligned
// forms differ only in stepping by four halves for a 3-vector. Here they too need only the
// alignment of one half.
#include "primitive/floating.h"

typedef half stored;
typedef vhalf vstored;

#define ALIGNED_STRIDE (sizeof(vhalf) / sizeof(half))

#define EXPORT_LOAD(name, stride) \
  EXPORT vfloat JOIN(name, SUFFIX)(size_t offset, const SPACE half *p) { \
    return half_to_float(JOIN(load_, SPACE)(p + offset * (stride))); \
  }

#define EXPORT_STORE(name, stride, from, suffix, mode) \
  EXPORT void JOIN(name, SUFFIX, suffix)(VECTOR(from) value, size_t offset, SPACE half *p) { \
    JOIN(store_, SPACE)(PRIMITIVE(from, _to_half, mode)(value), p + offset * (stride)); \
  }

#define EXPORT_STORES(name, stride, from) \
  EXPORT_STORE(name, stride, from, , _rte) \
  EXPORT_STORE(name, stride, from, _rte, _rte) \
  EXPORT_STORE(name, stride, from, _rtz, _rtz) \
  EXPORT_STORE(name, stride, from, _rtp, _rtp) \
  EXPORT_STORE(name, stride, from, _rtn, _rtn)

#define BODY "memory/half.inc"
#include "base/each_space.inc"
