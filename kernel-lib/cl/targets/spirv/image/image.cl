// The image builtins of OpenCL C, as SPIR-V's instructions.
#include "primitive/gpu.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// The bits of SPIR-V's image operands. Its integers have no sign, so an access must say it.
enum { LOD = 0x2, GRADIENTS = 0x4, SAMPLE = 0x40 };
enum { EXTEND_f = 0, EXTEND_h = 0, EXTEND_i = 0x1000, EXTEND_ui = 0x2000 };

// SPIR-V counts both from 0.
#define CHANNEL_ORDER(image) (CLK_R + __spirv_ImageQueryOrder(image))
#define CHANNEL_TYPE(image) (CLK_SNORM_INT8 + __spirv_ImageQueryFormat(image))

INTERNAL bool holds_nan(int type) { return type == CLK_HALF_FLOAT || type == CLK_FLOAT; }

// What a write passes on of its `value`. A normalised channel takes NaN for 0, and Intel's CPU
// runtime would not.
#define STORED(suffix) STORED_##suffix
#define STORED_f (holds_nan(CHANNEL_TYPE(image)) ? value : value == value ? value : 0)
#define STORED_h STORED_f
#define STORED_i value
#define STORED_ui value

#include "image/shapes.inc"
