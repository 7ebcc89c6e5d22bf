// The names that clforge_shader.h calls.
#pragma once

#include "base/vector.h"

// No wrapper stands between these and a kernel, so they must be inlined.
#define SHADER __attribute__((always_inline))

// The overload of a function for one type of lane.
#define OF(name, type) __clforge_shader_##name##_##type

// The space of the caller's private memory, which on AMD's GPUs a program reaches by flat pointers.
#ifdef __AMDGCN__
#define CALLERS generic
#else
#define CALLERS private
#endif
