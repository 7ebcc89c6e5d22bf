// The builtins of clforge_igc.h. `lowering` replaces each empty body by its rule.
#include "common/vendor.cl"

#pragma clang diagnostic ignored "-Wunused-parameter"
#define CLFORGE_IB(result, name, ...) \
  result __builtin_IB_##name(__VA_ARGS__) { __builtin_unreachable(); }
#include "igc.h"

// Queries a multisample image: x is the number of samples, and w is 1 if they all lie at the
// pixel's centre.
int4 __clforge_igc_sampleinfoptr(handle image);

// The standard sample locations of Direct3D and Vulkan, in sixteenths of a pixel from its centre.
// The pattern of n samples starts at n.
static constant char2 PATTERNS[32] = {
    [2] = {4, 4}, {-4, -4}, [4] = {-2, -6}, {6, -2},  {-6, 2}, {2, 6},  [8] = {1, -3}, {-1, 3},
    {5, 1},       {-3, -5}, {-5, 5},        {-7, -1}, {3, 7},  {7, -7}, [16] = {1, 1}, {-1, -3},
    {-3, 2},      {4, -1},  {-5, -2},       {2, 5},   {5, 3},  {3, -5}, {-2, 6},       {0, -7},
    {-4, -6},     {-6, 4},  {-8, 0},        {7, -4},  {6, 7},  {-7, -8}};

float4 __builtin_IB_samplepos(handle image, int sample) {
  int4 info = __clforge_igc_sampleinfoptr(image);
  bool has_pattern = (uint)sample < (uint)info.x && info.x <= 16 && info.w != 1;
  return (float4)(__builtin_convertvector(PATTERNS[has_pattern ? info.x + sample : 0], float2) *
                      0x1p-4f,
                  0, 0);
}
