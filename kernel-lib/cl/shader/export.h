// Macros that define the symbols which clforge_shader.h calls.
#pragma once

#include "base/vector.h"

// A kernel calls these functions without an ABI wrapper, so they must be inlined.
#define SHADER __attribute__((always_inline))

// The symbol of a function's overload for one element type.
#define SYMBOL(name, type) __clforge_shader_##name##_##type

// The address space of pointers to the caller's private memory. On AMD's GPUs they are flat
// pointers.
#ifdef __AMDGCN__
#define CALLER_SPACE generic
#else
#define CALLER_SPACE private
#endif
