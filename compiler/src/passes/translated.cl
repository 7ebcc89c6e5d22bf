// What Khronos's translator calls where it has no OpenCL C name for an instruction of SPIR-V.
#define NAMED(symbol) __asm__(#symbol)

// Each has a last operand that says the four bytes are packed, which is the only choice.
#define PACKED_DOT(result, signs, plain, saturating) \
  result dot_##signs(uint a, uint b, int format) NAMED(plain); \
  result dot_##signs(uint a, uint b, int format) { \
    return dot_4x8packed_##signs##_##result(a, b); \
  } \
  result dot_acc_##signs(uint a, uint b, result sum, int format) NAMED(saturating); \
  result dot_acc_##signs(uint a, uint b, result sum, int format) { \
    return dot_acc_sat_4x8packed_##signs##_##result(a, b, sum); \
  }
PACKED_DOT(int, ss, _Z20__spirv_SDotKHR_Rintiii, _Z26__spirv_SDotAccSatKHR_Rintiiii)
PACKED_DOT(int, su, _Z21__spirv_SUDotKHR_Rintiii, _Z27__spirv_SUDotAccSatKHR_Rintiiii)
PACKED_DOT(uint, uu, _Z21__spirv_UDotKHR_Ruintiii, _Z27__spirv_UDotAccSatKHR_Ruintiiii)

#define VECTOR_DOT(result, A, B, plain, saturating) \
  result dot_##A##B(A a, B b) NAMED(plain); \
  result dot_##A##B(A a, B b) { return dot(a, b); } \
  result dot_acc_##A##B(A a, B b, result sum) NAMED(saturating); \
  result dot_acc_##A##B(A a, B b, result sum) { return dot_acc_sat(a, b, sum); }
VECTOR_DOT(int, char4, char4, _Z20__spirv_SDotKHR_RintDv4_cS_,
           _Z26__spirv_SDotAccSatKHR_RintDv4_cS_i)
VECTOR_DOT(int, char4, uchar4, _Z21__spirv_SUDotKHR_RintDv4_cS_,
           _Z27__spirv_SUDotAccSatKHR_RintDv4_cS_i)
VECTOR_DOT(uint, uchar4, uchar4, _Z21__spirv_UDotKHR_RuintDv4_cS_,
           _Z27__spirv_UDotAccSatKHR_RuintDv4_cS_i)

// In a write to a level, it takes the level for the unsigned operand and not the colour.
#define WRITE_LEVEL(image, index) \
  __attribute__((overloadable)) void write_imageui(image to, index at, uint level, int4 color) { \
    write_imageui(to, at, (int)level, as_uint4(color)); \
  }
#define WRITE_LEVELS(access) \
  WRITE_LEVEL(access image1d_t, int) \
  WRITE_LEVEL(access image1d_array_t, int2) \
  WRITE_LEVEL(access image2d_t, int2) \
  WRITE_LEVEL(access image2d_array_t, int4) \
  WRITE_LEVEL(access image3d_t, int4)
WRITE_LEVELS(write_only)
WRITE_LEVELS(read_write)

// LLVM's SPIR-V back end gives a copy that has no stride a 32-bit one.
#define COPY(To, From) \
  __attribute__((overloadable)) event_t async_work_group_strided_copy( \
      To *to, const From *from, size_t count, uint stride, event_t event) { \
    return async_work_group_strided_copy(to, from, count, (size_t)stride, event); \
  }
#define COPY_BOTH_WAYS(T) COPY(local T, global T) COPY(global T, local T)
#define COPIES(T) \
  COPY_BOTH_WAYS(T) \
  COPY_BOTH_WAYS(T##2) \
  COPY_BOTH_WAYS(T##3) COPY_BOTH_WAYS(T##4) COPY_BOTH_WAYS(T##8) COPY_BOTH_WAYS(T##16)
COPIES(uchar)
COPIES(ushort)
COPIES(uint)
COPIES(ulong)
COPIES(half)
COPIES(float)
COPIES(double)
