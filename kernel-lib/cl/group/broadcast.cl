// The sub-group broadcasts and shuffles, for every type.
#include "base/type_traits.h"
#include "group/exchange.h"

#define BODY "group/broadcast.inc"
#include "base/each_scalar.inc"
