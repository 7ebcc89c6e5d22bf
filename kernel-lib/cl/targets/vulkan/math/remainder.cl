#include "math/scalarize.h"

#include "common/math/remainder.cl"

LANE_BY_LANE(BINARY, fmod)
LANE_BY_LANE(BINARY, remainder)
LANE_BY_LANE(BINARY_STORING_INT, remquo)
