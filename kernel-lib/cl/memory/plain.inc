// vloadn and vstoren in SPACE.
#include "memory/access.inc"

EXPORT velement JOIN(_cl_vload, WIDTH)(size_t offset, const SPACE element *p) {
  return JOIN(load_, SPACE)(p + offset * WIDTH);
}

#if WRITABLE
EXPORT void JOIN(_cl_vstore, WIDTH)(velement value, size_t offset, SPACE element *p) {
  JOIN(store_, SPACE)(value, p + offset * WIDTH);
}
#endif
