// to_global, to_local and to_private.
#include "primitive/gpu.h"

EXPORT global void *_cl_to_global(generic void *p) { return __clg_to_global(p); }

EXPORT local void *_cl_to_local(generic void *p) { return __clg_to_local(p); }

EXPORT private void *_cl_to_private(generic void *p) { return __clg_to_private(p); }
