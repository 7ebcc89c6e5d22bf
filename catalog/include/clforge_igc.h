// The builtins of Intel's graphics compiler, for OpenCL C on the genisa target. docs/genisa.md says
// what becomes of each.
#ifndef CLFORGE_IGC_H
#define CLFORGE_IGC_H

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Declares __builtin_IB_NAME. The library has its own versions of these three macros.
#ifndef CLFORGE_IB
#define CLFORGE_IB(result, name, ...) result __builtin_IB_##name(__VA_ARGS__);
#endif
#ifndef CLFORGE_IB_IMAGE
#define CLFORGE_IB_IMAGE(access, type) access type
#define CLFORGE_IB_SAMPLER sampler_t
#endif
#define CLFORGE_IB_READ(type) CLFORGE_IB_IMAGE(read_only, type)
#define CLFORGE_IB_WRITE(type) CLFORGE_IB_IMAGE(write_only, type)
#define CLFORGE_IB_2D CLFORGE_IB_READ(image2d_t)

// Images. The coordinate after the axes is the layer. Integer colours of either sign are uint4.
#define CLFORGE_IB_READS(shape, ui, Color, Image, Index, Point, Gradient) \
  CLFORGE_IB(Color, OCL_##shape##_ld##ui, CLFORGE_IB_READ(Image) image, Index at, int level) \
  CLFORGE_IB(Color, OCL_##shape##_sample_l##ui, CLFORGE_IB_READ(Image) image, \
             CLFORGE_IB_SAMPLER sampler, Point at, float lod) \
  CLFORGE_IB(Color, OCL_##shape##_sample_d##ui, CLFORGE_IB_READ(Image) image, \
             CLFORGE_IB_SAMPLER sampler, Point at, Gradient dx, Gradient dy)
#define CLFORGE_IB_SHAPE(shape, Image, Index, Point, Gradient) \
  CLFORGE_IB_READS(shape, , float4, Image, Index, Point, Gradient) \
  CLFORGE_IB_READS(shape, ui, uint4, Image, Index, Point, Gradient) \
  CLFORGE_IB(void, write_##shape##_ui, CLFORGE_IB_WRITE(Image) image, Index at, uint4 color, \
             int level)
CLFORGE_IB_SHAPE(1d, image1d_t, int, float, float)
CLFORGE_IB_SHAPE(1darr, image1d_array_t, int2, float2, float)
CLFORGE_IB_SHAPE(2d, image2d_t, int2, float2, float2)
CLFORGE_IB_SHAPE(2darr, image2d_array_t, int4, float4, float2)
CLFORGE_IB_SHAPE(3d, image3d_t, int4, float4, float4)
CLFORGE_IB(void, write_2d_f, CLFORGE_IB_WRITE(image2d_t) image, int2 at, float4 color, int level)
CLFORGE_IB(void, write_2darr_f, CLFORGE_IB_WRITE(image2d_array_t) image, int4 at, float4 color,
           int level)

// `mcs` is what ldmcs gives for the pixel: where its samples are stored.
#define CLFORGE_IB_SAMPLES(shape, Image, Index) \
  CLFORGE_IB(float4, OCL_##shape##_ldmcs, CLFORGE_IB_READ(Image) image, Index at) \
  CLFORGE_IB(float4, OCL_##shape##_ld2dms, CLFORGE_IB_READ(Image) image, Index at, int sample, \
             float4 mcs) \
  CLFORGE_IB(uint4, OCL_##shape##_ld2dmsui, CLFORGE_IB_READ(Image) image, Index at, int sample, \
             float4 mcs)
CLFORGE_IB_SAMPLES(2d, image2d_msaa_t, int2)
CLFORGE_IB_SAMPLES(2darr, image2d_array_msaa_t, int4)
// A sample's offset from the centre of its pixel, in x and y.
float4 __builtin_IB_samplepos(CLFORGE_IB_READ(image2d_msaa_t) image, int sample);

// Conversions.
#define CLFORGE_IB_TO_REAL(To, name, From) \
  CLFORGE_IB(To, name##_rtn, From x) \
  CLFORGE_IB(To, name##_rtp, From x) CLFORGE_IB(To, name##_rtz, From x)
CLFORGE_IB_TO_REAL(half, ftoh, float)
CLFORGE_IB_TO_REAL(half, dtoh, double)
CLFORGE_IB_TO_REAL(float, dtof, double)
CLFORGE_IB_TO_REAL(float, itof, int)
CLFORGE_IB_TO_REAL(float, uitof, uint)
CLFORGE_IB_TO_REAL(double, itofp64, long)
CLFORGE_IB_TO_REAL(double, uitofp64, ulong)
#define CLFORGE_IB_TO_INTEGER(To, name) \
  CLFORGE_IB(To, name##_rte, double x) \
  CLFORGE_IB(To, name##_rtn, double x) CLFORGE_IB(To, name##_rtp, double x)
CLFORGE_IB_TO_INTEGER(char, dtoi8)
CLFORGE_IB_TO_INTEGER(short, dtoi16)
CLFORGE_IB_TO_INTEGER(int, dtoi32)
CLFORGE_IB_TO_INTEGER(long, dtoi64)
CLFORGE_IB_TO_INTEGER(uchar, dtoui8)
CLFORGE_IB_TO_INTEGER(ushort, dtoui16)
CLFORGE_IB_TO_INTEGER(uint, dtoui32)
CLFORGE_IB_TO_INTEGER(ulong, dtoui64)

// To a whole number: nearest even, down, up and toward zero.
CLFORGE_IB(float, frnd_ne, float x)
CLFORGE_IB(float, frnd_ni, float x)
CLFORGE_IB(float, frnd_pi, float x)
CLFORGE_IB(float, frnd_zi, float x)

// A last h means half, so native_cosh is a cosine.
#define CLFORGE_IB_NATIVE(name) \
  CLFORGE_IB(float, native_##name##f, float x) CLFORGE_IB(half, native_##name##h, half x)
CLFORGE_IB_NATIVE(cos)
CLFORGE_IB_NATIVE(sin)
CLFORGE_IB_NATIVE(exp2)
CLFORGE_IB_NATIVE(log2)
CLFORGE_IB_NATIVE(sqrt)
CLFORGE_IB(double, native_sqrtd, double x)
CLFORGE_IB(float, native_powrf, float x, float y)
CLFORGE_IB(double, fma, double a, double b, double c)
CLFORGE_IB(half, fmah, half a, half b, half c)
CLFORGE_IB(float, fmax, float a, float b)
CLFORGE_IB(float, fmin, float a, float b)
CLFORGE_IB(double, dmax, double a, double b)
CLFORGE_IB(double, dmin, double a, double b)
CLFORGE_IB(half, HMAX, half a, half b)
CLFORGE_IB(half, HMIN, half a, half b)

// Each rounds once.
CLFORGE_IB(float, ieee_sqrt, float x)
CLFORGE_IB(float, ieee_divide, float a, float b)
CLFORGE_IB(double, ieee_divide_f64, double a, double b)
CLFORGE_IB(float, add_rtz_f32, float a, float b)
CLFORGE_IB(float, mul_rtz_f32, float a, float b)
CLFORGE_IB(float, fma_rtz_f32, float a, float b, float c)
CLFORGE_IB(double, add_rtz_f64, double a, double b)
CLFORGE_IB(double, mul_rtz_f64, double a, double b)
CLFORGE_IB(double, fma_rtz_f64, double a, double b, double c)
CLFORGE_IB(double, fma_rtp_f64, double a, double b, double c)
CLFORGE_IB(double, fma_rtn_f64, double a, double b, double c)

// Bits. A width and an offset count modulo 32.
CLFORGE_IB(uint, bfi, uint width, uint offset, uint field, uint base)
CLFORGE_IB(uint, ibfe, uint width, uint offset, uint x)
CLFORGE_IB(uint, ubfe, uint width, uint offset, uint x)
CLFORGE_IB(uint, bfrev, uint x)
CLFORGE_IB(char, popcount_1u8, char x)
CLFORGE_IB(short, popcount_1u16, short x)
CLFORGE_IB(int, popcount_1u32, int x)

// sum + the dot product of the bytes of a and b, which are signed or unsigned as the name says.
CLFORGE_IB(int, dp4a_ss, int sum, int a, int b)
CLFORGE_IB(int, dp4a_su, int sum, int a, int b)
CLFORGE_IB(int, dp4a_us, int sum, int a, int b)
CLFORGE_IB(int, dp4a_uu, int sum, int a, int b)

// Barriers, fences and sub-groups. The arguments of a fence must be constants.
CLFORGE_IB(void, thread_group_barrier, void)
CLFORGE_IB(void, thread_group_barrier_signal, void)
CLFORGE_IB(void, thread_group_barrier_wait, void)
CLFORGE_IB(void, memfence, bool commits, bool flushes_data, bool flushes_constants,
           bool flushes_textures, bool flushes_code, bool is_global, bool invalidates)
CLFORGE_IB(void, typedmemfence, bool invalidates)
CLFORGE_IB(void, flush_sampler_cache, void)
CLFORGE_IB(uint, WaveBallot, bool vote)
CLFORGE_IB(ushort, simd_lane_id, void)

// Copies and address spaces.
#define CLFORGE_IB_COPY(from, to) \
  CLFORGE_IB(void, memcpy_##from##_to_##to, to uchar *target, from uchar *source, uint size, \
             uint alignment)
CLFORGE_IB_COPY(global, private)
CLFORGE_IB_COPY(constant, private)
CLFORGE_IB_COPY(local, private)
CLFORGE_IB_COPY(private, private)
CLFORGE_IB_COPY(private, global)
CLFORGE_IB_COPY(private, local)
void __builtin_IB_memcpy_private_to_constant(constant uchar *target, private uchar *source,
                                             uint size, uint alignment)
    __attribute__((unavailable("constant memory cannot be written")));
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
CLFORGE_IB_COPY(generic, private)
CLFORGE_IB_COPY(private, generic)
CLFORGE_IB(local void *, to_local, generic void *p)
CLFORGE_IB(private void *, to_private, generic void *p)
CLFORGE_IB(void, assume_uniform, generic void *p)
#endif

CLFORGE_IB(uint2, read_cycle_counter, void)

// The hardware's other registers. These and the video builtins compile, and have no model.
CLFORGE_IB(void, source_value, uint value)
CLFORGE_IB(uint, set_dbg_register, uint value)
CLFORGE_IB(uint, movflag, uint flag)
CLFORGE_IB(uint, movcr, uint word)
CLFORGE_IB(uint, get_sr0, uint word)
CLFORGE_IB(uint, hw_thread_id, void)
CLFORGE_IB(uint, slice_id, void)
CLFORGE_IB(uint, subslice_id, void)
CLFORGE_IB(uint, dual_subslice_id, void)
CLFORGE_IB(uint, eu_id, void)
CLFORGE_IB(uint, eu_thread_id, void)
CLFORGE_IB(void, eu_thread_pause, uint cycles)

// Video: messages, which are rows of registers called phases.
#define CLFORGE_IB_PART(part, Part, suffix, Message) \
  CLFORGE_IB(Part, get_message_phase_##part##suffix, Message message, uint phase, uint index) \
  CLFORGE_IB(Part, broadcast_message_phase_##part##suffix, Message message, uint phase, \
             uint index, uint width) \
  CLFORGE_IB(Message, simd_set_message_phase_##part##suffix, Message message, uint phase, \
             uint phases, uint index, uint lanes, Part value)
#define CLFORGE_IB_SETTABLE(part, Part, suffix, Message) \
  CLFORGE_IB_PART(part, Part, suffix, Message) \
  CLFORGE_IB(Message, set_message_phase_##part##suffix, Message message, uint phase, uint index, \
             Part value)
#define CLFORGE_IB_MESSAGE(suffix, Message) \
  CLFORGE_IB(Message, create_message_phases##suffix, uint phases) \
  CLFORGE_IB(Message, create_message_phases_no_init##suffix, uint phases) \
  CLFORGE_IB(uint, get_message_phase##suffix, Message message, uint phase) \
  CLFORGE_IB(Message, set_message_phase##suffix, Message message, uint phase, uint value) \
  CLFORGE_IB(ushort, simd_get_message_phase_uw##suffix, Message message, uint phase, uint phases) \
  CLFORGE_IB(ulong, simd_get_message_phase_uq##suffix, Message message, uint phase, uint phases) \
  CLFORGE_IB_SETTABLE(ub, uchar, suffix, Message) \
  CLFORGE_IB_SETTABLE(uw, ushort, suffix, Message) \
  CLFORGE_IB_SETTABLE(dw, uint, suffix, Message) \
  CLFORGE_IB_PART(uq, ulong, suffix, Message)
CLFORGE_IB_MESSAGE(, uint)
CLFORGE_IB_MESSAGE(_uint2, uint2)
CLFORGE_IB_MESSAGE(_uint4, uint4)
CLFORGE_IB_MESSAGE(_uint8, uint8)
CLFORGE_IB(void, set_message_phase_legacy, uint message, uint phase, uint value)
CLFORGE_IB(void, set_message_phase_legacy_ub, uint message, uint phase, uint index, uchar value)
CLFORGE_IB(void, set_message_phase_legacy_uw, uint message, uint phase, uint index, ushort value)
CLFORGE_IB(void, set_message_phase_legacy_dw, uint message, uint phase, uint index, uint value)
CLFORGE_IB(void, simdMediaRegionCopy, uint target, uint target_offset, uint target_stride,
           uint target_count, uint source, uint source_offset, uint row_stride, uint width,
           uint stride, uint element_size, uint lanes, uint source_count)

// Video: motion estimation.
CLFORGE_IB(void, extract_mv_and_sad, uint vectors, uint sads, uint result, uint block_type)
CLFORGE_IB(void, cmp_sads, uint vectors, uint sads, uint best_vectors, uint best_sads)
CLFORGE_IB(void, vme_send_ime, uint result, uint universal, uint message, CLFORGE_IB_2D source,
           CLFORGE_IB_2D reference, uint place0, uint place1, uint cost_center)
CLFORGE_IB(void, vme_send_fbr, uint result, uint universal, uint message, CLFORGE_IB_2D source,
           CLFORGE_IB_2D reference, uint block_mode, uint shapes, uint directions)
CLFORGE_IB(void, vme_send_sic, uint result, uint universal, uint message, CLFORGE_IB_2D source,
           CLFORGE_IB_2D reference0, CLFORGE_IB_2D reference1)
#define CLFORGE_IB_FRAMES \
  CLFORGE_IB_2D source, CLFORGE_IB_2D forward, CLFORGE_IB_2D backward, \
      CLFORGE_IB_SAMPLER accelerator
CLFORGE_IB(uint4, vme_send_fbr_new, uint4 message, CLFORGE_IB_FRAMES)
CLFORGE_IB(uint4, vme_send_sic_new, uint4 message, CLFORGE_IB_FRAMES)
CLFORGE_IB(uint4, vme_send_ime_new_uint4_uint4, uint4 message, CLFORGE_IB_FRAMES, uint stream_mode)
CLFORGE_IB(uint4, vme_send_ime_new_uint4_uint8, uint8 message, CLFORGE_IB_FRAMES, uint stream_mode)
CLFORGE_IB(uint8, vme_send_ime_new_uint8_uint4, uint4 message, CLFORGE_IB_FRAMES, uint stream_mode)
CLFORGE_IB(uint8, vme_send_ime_new_uint8_uint8, uint8 message, CLFORGE_IB_FRAMES, uint stream_mode)

// Video: analytics.
#define CLFORGE_IB_FRAME CLFORGE_IB_2D image, CLFORGE_IB_SAMPLER accelerator
CLFORGE_IB(void, va_erode_64x4, local uchar *result, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_dilate_64x4, local uchar *result, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_minmax, local uchar *result, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_minmaxfilter_16x4_SLM, local uchar *result, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_convolve_16x4_SLM, local uchar *result, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(short, va_convolve_16x1, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(short4, va_convolve_16x4, float2 at, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_centroid, local uchar *result, float2 at, int2 size, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_boolcentroid, local uchar *result, float2 at, int2 size, CLFORGE_IB_FRAME)
CLFORGE_IB(void, va_boolsum, local uchar *result, float2 at, int2 size, CLFORGE_IB_FRAME)

#endif
