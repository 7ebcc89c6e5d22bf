// Channel orders: maps the stored channels to red, green, blue and alpha, and back. Each lane holds
// the bits of a float, an int or a uint.
#pragma once

#include "base/vector.h"

// The number of stored channels, including an ignored one such as the x of CLK_Rx.
INTERNAL uint channel_count(uint order) {
  switch (order) {
  case CLK_R:
  case CLK_A:
  case CLK_INTENSITY:
  case CLK_LUMINANCE:
  case CLK_DEPTH:
    return 1;
  case CLK_RG:
  case CLK_RA:
  case CLK_Rx:
  case CLK_DEPTH_STENCIL:
    return 2;
  case CLK_RGB:
  case CLK_RGx:
  case CLK_sRGB:
    return 3;
  default:
    return 4;
  }
}

INTERNAL bool is_srgb(uint order) {
  return order == CLK_sRGB || order == CLK_sRGBx || order == CLK_sRGBA || order == CLK_sBGRA;
}

// Whether the border has an alpha of 1. An ignored channel makes it 0, as a stored alpha does.
INTERNAL bool has_opaque_border(uint order) {
  return order == CLK_R || order == CLK_RG || order == CLK_RGB || order == CLK_sRGB ||
         order == CLK_LUMINANCE;
}

// Puts stored channels in RGBA order. A missing component is 0, and a missing alpha is `one`.
INTERNAL uint4 channels_to_color(uint order, uint4 c, uint one) {
  switch (order) {
  case CLK_R:
  case CLK_Rx:
  case CLK_DEPTH:
  case CLK_DEPTH_STENCIL:
    return (uint4)(c.s0, 0, 0, one);
  case CLK_A:
    return (uint4)(0, 0, 0, c.s0);
  case CLK_RG:
  case CLK_RGx:
    return (uint4)(c.s01, 0, one);
  case CLK_RA:
    return (uint4)(c.s0, 0, 0, c.s1);
  case CLK_RGB:
  case CLK_RGBx:
  case CLK_sRGB:
  case CLK_sRGBx:
    return (uint4)(c.s012, one);
  case CLK_BGRA:
  case CLK_sBGRA:
    return c.s2103;
  case CLK_ARGB:
    return c.s1230;
  case CLK_ABGR:
    return c.s3210;
  case CLK_INTENSITY:
    return c.s0000;
  case CLK_LUMINANCE:
    return (uint4)(c.s000, one);
  default:
    return c;
  }
}

// Puts a colour's components in storage order. An ignored channel becomes 0, and lanes past the
// last channel are never stored.
INTERNAL uint4 color_to_channels(uint order, uint4 color) {
  switch (order) {
  case CLK_Rx:
    return (uint4)(color.x, 0, 0, 0);
  case CLK_RGx:
    return (uint4)(color.xy, 0, 0);
  case CLK_RGBx:
  case CLK_sRGBx:
    return (uint4)(color.xyz, 0);
  case CLK_A:
    return color.wwww;
  case CLK_RA:
    return color.xwww;
  case CLK_BGRA:
  case CLK_sBGRA:
    return color.zyxw;
  case CLK_ARGB:
    return color.wxyz;
  case CLK_ABGR:
    return color.wzyx;
  default:
    return color;
  }
}
