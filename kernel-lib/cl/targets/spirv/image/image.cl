// The image builtins of OpenCL C, as SPIR-V's instructions.
#include "primitive/gpu.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// The bits of SPIR-V's image operands. SPIR-V's integers are signless, so each access says whether
// to sign-extend or zero-extend.
enum { LOD = 0x2, GRADIENTS = 0x4, SAMPLE = 0x40 };
enum { EXTEND_f = 0, EXTEND_h = 0, EXTEND_i = 0x1000, EXTEND_ui = 0x2000 };

// SPIR-V numbers the channel orders and the channel types from 0, in OpenCL's order.
#define CHANNEL_ORDER(image) (CLK_R + __spirv_ImageQueryOrder(image))
#define CHANNEL_TYPE(image) (CLK_SNORM_INT8 + __spirv_ImageQueryFormat(image))

INTERNAL bool holds_nan(int type) { return type == CLK_HALF_FLOAT || type == CLK_FLOAT; }

// The value that a write passes to the instruction. A normalised channel must store NaN as 0, which
// Intel's CPU runtime does not do, so NaN is replaced here.
#define STORED(suffix) STORED_##suffix
#define STORED_f (holds_nan(CHANNEL_TYPE(image)) ? value : value == value ? value : 0)
#define STORED_h STORED_f
#define STORED_i value
#define STORED_ui value

#include "image/shapes.inc"
