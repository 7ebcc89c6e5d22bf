// Functions that clang and LLVM call on a kernel's behalf. They are weak, so that a program that
// has its own keeps them.
#include "image/constant.h"
#include "primitive/floating.h"

#define HELPER __attribute__((weak))

// Makes the sampler_t of a constant sampler.
HELPER constant void *__translate_sampler_initializer(uint sampler) {
  return constant_sampler(sampler);
}

// The conversions that LLVM calls for half arithmetic on a CPU that has no instructions for them.
HELPER float __extendhfsf2(half x) { return half_to_float(x); }
HELPER half __truncsfhf2(float x) { return PRIMITIVE(float_to_half_rte)(x); }
HELPER half __truncdfhf2(double x) { return PRIMITIVE(double_to_half_rte)(x); }
