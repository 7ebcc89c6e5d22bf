// shuffle and shuffle2, for every type. WIDTH is that of the result.
#include "base/type_traits.h"

#define vunsigned VECTOR(UNSIGNED_OF(SCALAR))
#define vsource JOIN(SCALAR, SOURCE_WIDTH)
#define vsource_bits JOIN(UNSIGNED_OF(SCALAR), SOURCE_WIDTH)

#define SOURCE_WIDTH 2
#define BODY "relational/shuffle.inc"
#include "base/each_scalar.inc"
#undef SOURCE_WIDTH

#define SOURCE_WIDTH 4
#define BODY "relational/shuffle.inc"
#include "base/each_scalar.inc"
#undef SOURCE_WIDTH

#define SOURCE_WIDTH 8
#define BODY "relational/shuffle.inc"
#include "base/each_scalar.inc"
#undef SOURCE_WIDTH

#define SOURCE_WIDTH 16
#define BODY "relational/shuffle.inc"
#include "base/each_scalar.inc"
