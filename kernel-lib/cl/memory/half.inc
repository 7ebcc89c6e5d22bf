// The half loads and stores in SPACE.
#include "memory/access.inc"

EXPORT_LOAD(_cl_vload_half, WIDTH)
#if WIDTH > 1
EXPORT_LOAD(_cl_vloada_half, ALIGNED_STRIDE)
#endif

#if WRITABLE
EXPORT_STORES(_cl_vstore_half, WIDTH, float)
EXPORT_STORES(_cl_vstore_half, WIDTH, double)
#if WIDTH > 1
EXPORT_STORES(_cl_vstorea_half, ALIGNED_STRIDE, float)
EXPORT_STORES(_cl_vstorea_half, ALIGNED_STRIDE, double)
#endif
#endif
