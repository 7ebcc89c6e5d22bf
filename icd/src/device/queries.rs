//! Implements `clGetDeviceInfo`.

use std::fs;
use std::sync::Arc;

use clforge_catalog::abi::{MAX_ALIGNMENT, SUB_GROUP_SIZE};
use clforge_compiler::{FEATURES, SUB_GROUP_SIZES, spirv};
use clforge_runtime::NdRange;
use clforge_toolchain::Key;

use super::*;
use crate::info::{Value, unknown, version};
use crate::platform::{self, Platform};
use crate::{features, ffi};

pub(crate) fn info(device: Arc<Device>, query: u32) -> Result<Value> {
    let answer = identity(&device, query).or_else(|| limit(query));
    let answer = answer.or_else(|| capability(&device, query)).or_else(|| absence(query));
    answer.map_or_else(|| unknown(query), Ok)
}

/// A field of `/proc/cpuinfo`.
fn cpuinfo_field(field: &str) -> Option<String> {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, value) = text.lines().find(|line| line.starts_with(field))?.split_once(':')?;
    Some(value.trim().into())
}

fn name(device: &Device) -> String {
    let model = cpuinfo_field("model name").map(|model| format!(" on {model}"));
    format!("{} {}{}", platform::NAME, device.target, model.unwrap_or_default())
}

/// A UUID that is the same wherever `text` is.
fn uuid(text: &str) -> Value {
    Value::list(&Key::default().with(text).digest()[..CL_UUID_SIZE_KHR as usize])
}

fn identity(device: &Device, query: u32) -> Option<Value> {
    let spirv = features::SPIRV_VERSIONS;
    Some(match query {
        CL_DEVICE_TYPE => CL_DEVICE_TYPE_CPU.into(),
        CL_DEVICE_PLATFORM => Platform::get().into(),
        CL_DEVICE_NAME => Value::text(name(device)),
        CL_DEVICE_UUID_KHR => uuid(&name(device)),
        CL_DRIVER_UUID_KHR => uuid(platform::VERSION),
        CL_DEVICE_VENDOR => Value::text(platform::NAME),
        CL_DEVICE_VENDOR_ID => 0_u32.into(),
        CL_DEVICE_PROFILE => Value::text(platform::PROFILE),
        CL_DEVICE_VERSION => Value::text(platform::VERSION),
        CL_DEVICE_NUMERIC_VERSION => platform::NUMERIC_VERSION.into(),
        CL_DRIVER_VERSION => Value::text(env!("CARGO_PKG_VERSION")),
        // This placeholder means that the driver has not been certified as conformant.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Value::text("v0000-01-01-00"),
        CL_DEVICE_OPENCL_C_VERSION => Value::text("OpenCL C 1.2 clforge"),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => version(1, 2).into(),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => Value::versions(
            [(1, 0), (1, 1), (1, 2), (3, 0), (3, 1)]
                .map(|(major, minor)| ("OpenCL C", version(major, minor))),
        ),
        CL_DEVICE_OPENCL_C_FEATURES => {
            Value::versions(FEATURES.iter().map(|&name| (name, version(3, 0))))
        }
        CL_DEVICE_EXTENSIONS => features::extension_names(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => features::extension_versions(),
        CL_DEVICE_IL_VERSION => {
            Value::text(Vec::from_iter(spirv.map(|minor| format!("SPIR-V_1.{minor}"))).join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            Value::versions(spirv.map(|minor| ("SPIR-V", version(1, minor))))
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR => {
            features::pointers_to(spirv::INSTRUCTION_SETS)
        }
        CL_DEVICE_SPIRV_EXTENSIONS_KHR => features::pointers_to(spirv::EXTENSIONS),
        CL_DEVICE_SPIRV_CAPABILITIES_KHR => Value::list(&Vec::from_iter(spirv::capabilities())),
        CL_DEVICE_REFERENCE_COUNT => 1_u32.into(),
        _ => return None,
    })
}

fn limit(query: u32) -> Option<Value> {
    let group = NdRange::MAX_GROUP_SIZE as usize;
    Some(match query {
        CL_DEVICE_MAX_COMPUTE_UNITS => (clforge_runtime::thread_count() as u32).into(),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => {
            let megahertz = cpuinfo_field("cpu MHz").and_then(|text| text.parse::<f64>().ok());
            (megahertz.unwrap_or(0.0) as u32).into()
        }
        CL_DEVICE_ADDRESS_BITS => usize::BITS.into(),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 3_u32.into(),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => Value::list(&[group; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => group.into(),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (SUB_GROUP_SIZE as usize).into(),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => (group as u32 / SUB_GROUP_SIZES[0]).into(),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => Value::list(&SUB_GROUP_SIZES.map(u64::from)),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => 1_usize.into(),

        CL_DEVICE_GLOBAL_MEM_SIZE => global_memory().into(),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => max_allocation().into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CL_READ_WRITE_CACHE.into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => ffi::cache_size().into(),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => 64_u32.into(),
        CL_DEVICE_LOCAL_MEM_TYPE => CL_GLOBAL.into(),
        CL_DEVICE_LOCAL_MEM_SIZE => LOCAL_MEMORY.into(),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => (8 * MAX_ALIGNMENT as u32).into(),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => (MAX_ALIGNMENT as u32).into(),
        CL_DEVICE_PRINTF_BUFFER_SIZE => PRINT_BUFFER.into(),

        // The driver does not enforce these limits. They are small enough that an application can afford to reach them.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE
        | CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
        | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => (4_usize << 20).into(),
        CL_DEVICE_MAX_PARAMETER_SIZE => 2048_usize.into(),
        CL_DEVICE_MAX_READ_IMAGE_ARGS => 128_u32.into(),
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => 64_u32.into(),
        CL_DEVICE_MAX_CONSTANT_ARGS | CL_DEVICE_MAX_SAMPLERS => 32_u32.into(),

        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => MAX_IMAGE_SIDE.into(),
        CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH => MAX_VOLUME_SIDE.into(),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => MAX_IMAGE_LAYERS.into(),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => MAX_BUFFER_PIXELS.into(),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => 1_u32.into(),
        _ => return None,
    })
}

fn capability(device: &Device, query: u32) -> Option<Value> {
    // Programs choose their kernels by these widths.
    let register_bits = if super::is_reproducible() { 128 } else { device.target.register_bits };
    let lanes = |bits: u32| Value::from((register_bits / bits).min(16));
    let ieee = CL_FP_DENORM
        | CL_FP_INF_NAN
        | CL_FP_FMA
        | CL_FP_ROUND_TO_NEAREST
        | CL_FP_ROUND_TO_ZERO
        | CL_FP_ROUND_TO_INF;
    let atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED
        | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
        | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
        | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    Some(match query {
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_HOST_UNIFIED_MEMORY
        | CL_DEVICE_IMAGE_SUPPORT
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => true.into(),
        CL_DEVICE_EXECUTION_CAPABILITIES => CL_EXEC_KERNEL.into(),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => {
            (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).into()
        }
        CL_DEVICE_SVM_CAPABILITIES => (CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
            | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
            | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
            | CL_DEVICE_SVM_ATOMICS)
            .into(),
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL..=CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => {
            (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
                | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
                | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
                | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL)
                .into()
        }
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR => ALL_CLOCK_SCOPES.into(),
        CL_DEVICE_SINGLE_FP_CONFIG => (ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT).into(),
        CL_DEVICE_DOUBLE_FP_CONFIG | CL_DEVICE_HALF_FP_CONFIG => ieee.into(),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => atomics.into(),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => (atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM).into(),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT..=CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => {
            ALL_FP_ATOMICS.into()
        }
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => {
            (CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR
                | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR)
                .into()
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => lanes(8),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT | CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => lanes(16),
        // Arithmetic on `half` is done in `float`, so both have the same vector width.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => lanes(32),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => lanes(64),
        _ => return None,
    })
}

/// Answers the queries for features that the device lacks, with zeros of the size that each query returns.
#[allow(non_upper_case_globals)]
fn absence(query: u32) -> Option<Value> {
    let size = match query {
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_PARTITION_TYPE => 0,
        CL_DEVICE_BUILT_IN_KERNELS => 1,
        CL_DEVICE_ERROR_CORRECTION_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
        | CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_LUID_VALID_KHR
        | CL_DEVICE_NODE_MASK_KHR
        | CL_DEVICE_PIPE_SUPPORT
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => 4,
        CL_DEVICE_PARENT_DEVICE
        | CL_DEVICE_PARTITION_PROPERTIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_LUID_KHR
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => 8,
        // Six `cl_bool` fields, each saying whether one form of the dot product has hardware acceleration.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => 24,
        _ => return None,
    };
    Some(Value::Whole(vec![0; size]))
}
