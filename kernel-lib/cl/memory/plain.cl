// vloadn and vstoren for ELEMENT.
#include "base/vector.h"

typedef element stored;
typedef velement vstored;

#define BODY "memory/plain.inc"
#include "base/each_space.inc"
