// OpenCL's channel orders and channel types, indexed by HSA's numbers for them.
#pragma once

#include "base/vector.h"

static constant ushort HSA_ORDERS[] = {
    CLK_A,     CLK_R,     CLK_Rx,        CLK_RG,        CLK_RGx,   CLK_RA,           CLK_RGB,
    CLK_RGBx,  CLK_RGBA,  CLK_BGRA,      CLK_ARGB,      CLK_ABGR,  CLK_sRGB,         CLK_sRGBx,
    CLK_sRGBA, CLK_sBGRA, CLK_INTENSITY, CLK_LUMINANCE, CLK_DEPTH, CLK_DEPTH_STENCIL};

static constant ushort HSA_TYPES[] = {
    CLK_SNORM_INT8,     CLK_SNORM_INT16,     CLK_UNORM_INT8,      CLK_UNORM_INT16,
    CLK_UNORM_INT24,    CLK_UNORM_SHORT_555, CLK_UNORM_SHORT_565, CLK_UNORM_INT_101010,
    CLK_SIGNED_INT8,    CLK_SIGNED_INT16,    CLK_SIGNED_INT32,    CLK_UNSIGNED_INT8,
    CLK_UNSIGNED_INT16, CLK_UNSIGNED_INT32,  CLK_HALF_FLOAT,      CLK_FLOAT};
