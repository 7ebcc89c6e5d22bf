//! What the reader accepts, as a driver reports it.

use std::ffi::CStr;

use rspirv::spirv::Capability::{self, *};

/// The minor version of the latest SPIR-V 1.x that is accepted.
pub const LATEST_MINOR_VERSION: u32 = 6;

/// The extended instruction sets. The instructions of debug information are skipped.
pub const INSTRUCTION_SETS: &[&CStr] = &[c"OpenCL.std", c"OpenCL.DebugInfo.100"];

/// The extensions of SPIR-V.
pub const EXTENSIONS: &[&CStr] = &[
    c"SPV_EXT_optnone",
    c"SPV_EXT_relaxed_printf_string_address_space",
    c"SPV_EXT_shader_atomic_float16_add",
    c"SPV_EXT_shader_atomic_float_add",
    c"SPV_EXT_shader_atomic_float_min_max",
    c"SPV_EXT_arithmetic_fence",
    c"SPV_INTEL_function_pointers",
    c"SPV_INTEL_long_composites",
    c"SPV_INTEL_memory_access_aliasing",
    c"SPV_INTEL_optnone",
    c"SPV_INTEL_subgroups",
    c"SPV_INTEL_unstructured_loop_controls",
    c"SPV_INTEL_variable_length_array",
    c"SPV_KHR_bit_instructions",
    c"SPV_KHR_expect_assume",
    c"SPV_KHR_integer_dot_product",
    c"SPV_KHR_linkonce_odr",
    c"SPV_KHR_no_integer_wrap_decoration",
    c"SPV_KHR_non_semantic_info",
    c"SPV_KHR_shader_clock",
    c"SPV_KHR_subgroup_rotate",
    c"SPV_KHR_untyped_pointers",
];

const CAPABILITIES: &[Capability] = &[
    Addresses,
    ArithmeticFenceEXT,
    AtomicFloat16AddEXT,
    AtomicFloat16MinMaxEXT,
    AtomicFloat32AddEXT,
    AtomicFloat32MinMaxEXT,
    AtomicFloat64AddEXT,
    AtomicFloat64MinMaxEXT,
    BitInstructions,
    DotProduct,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
    DotProductInputAll,
    ExpectAssumeKHR,
    Float16,
    Float16Buffer,
    Float64,
    FunctionPointersINTEL,
    GenericPointer,
    GroupNonUniform,
    GroupNonUniformArithmetic,
    GroupNonUniformBallot,
    GroupNonUniformClustered,
    GroupNonUniformRotateKHR,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformVote,
    Groups,
    Image1D,
    ImageBasic,
    ImageBuffer,
    ImageMipmap,
    ImageReadWrite,
    IndirectReferencesINTEL,
    Int16,
    Int64,
    Int64Atomics,
    Int8,
    Kernel,
    Linkage,
    LiteralSampler,
    LongCompositesINTEL,
    MemoryAccessAliasingINTEL,
    OptNoneEXT,
    Sampled1D,
    SampledBuffer,
    ShaderClockKHR,
    SubgroupBufferBlockIOINTEL,
    SubgroupDispatch,
    SubgroupImageBlockIOINTEL,
    SubgroupShuffleINTEL,
    UniformDecoration,
    UnstructuredLoopControlsINTEL,
    UntypedPointersKHR,
    VariableLengthArrayINTEL,
    Vector16,
];

/// The numbers of the capabilities. A module may declare others, and is refused only if it uses them.
pub fn capabilities() -> impl Iterator<Item = u32> {
    CAPABILITIES.iter().map(|&capability| capability as u32)
}
