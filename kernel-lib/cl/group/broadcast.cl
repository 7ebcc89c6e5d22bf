// The sub-group broadcasts and shuffles, for every type.
#include "base/kin.h"
#include "group/meet.h"

#define BODY "group/broadcast.inc"
#include "base/each_scalar.inc"
