//! The IR of the `__clg_` operations.
//!
//! A typed buffer or a counter is named by a pointer, for which the compiler later puts its resource's handle.

use clforge_catalog::Target;
use clforge_catalog::vulkan::{FIRST_PRIVATE_TAG, LOCAL_TAG};
use clforge_ir::{Error, Module};

const BOOL: &str = "i1";
const INT: &str = "i32";
const FLOAT: &str = "float";
const INT4: &str = "<4 x i32>";
const FLOAT3: &str = "<3 x float>";
const FLOAT4: &str = "<4 x float>";
const DESCRIPTOR: &str = "ptr addrspace(1)";

/// Each operation that is one `llvm.spv` intrinsic, with the types of its result and its operands.
const INTRINSICS: &[(&str, &str, &str, &[&str])] = &[
    ("invocation", "flattened.thread.id.in.group", INT, &[]),
    ("work_group_barrier", "group.memory.barrier.with.group.sync", "void", &[]),
    ("load_texel", "resource.load.typedbuffer", INT, &[DESCRIPTOR, INT]),
    ("store_texel", "resource.store.typedbuffer", "void", &[DESCRIPTOR, INT, INT4]),
    ("count", "resource.updatecounter", INT, &["ptr addrspace(4)", "i8"]),
    ("non_uniform", "resource.nonuniformindex", INT, &[INT]),
    ("wave_size", "subgroup.size", INT, &[]),
    ("wave_lane", "subgroup.local.invocation.id", INT, &[]),
    ("wave_id", "subgroup.id", INT, &[]),
    ("wave_count", "num.subgroups", INT, &[]),
    ("wave_is_first", "wave.is.first.lane", BOOL, &[]),
    ("wave_all", "wave.all", BOOL, &[BOOL]),
    ("wave_any", "wave.any", BOOL, &[BOOL]),
    ("wave_ballot", "wave.ballot", INT4, &[BOOL]),
    ("wave_count_votes", "wave.active.countbits", INT, &[BOOL]),
    ("wave_sum_int", "wave.reduce.sum", INT, &[INT]),
    ("wave_sum_uint", "wave.reduce.sum", INT, &[INT]),
    ("wave_sum_float", "wave.reduce.sum", FLOAT, &[FLOAT]),
    ("wave_min_int", "wave.reduce.min", INT, &[INT]),
    ("wave_min_uint", "wave.reduce.umin", INT, &[INT]),
    ("wave_min_float", "wave.reduce.min", FLOAT, &[FLOAT]),
    ("wave_max_int", "wave.reduce.max", INT, &[INT]),
    ("wave_max_uint", "wave.reduce.umax", INT, &[INT]),
    ("wave_max_float", "wave.reduce.max", FLOAT, &[FLOAT]),
    ("wave_read_int", "wave.readlane", INT, &[INT, INT]),
    ("wave_read_uint", "wave.readlane", INT, &[INT, INT]),
    ("wave_read_float", "wave.readlane", FLOAT, &[FLOAT, INT]),
    ("saturate_float", "saturate", FLOAT, &[FLOAT]),
    ("frac_float", "frac", FLOAT, &[FLOAT]),
    ("sign_float", "sign", INT, &[FLOAT]),
    ("firstbit_high_int", "firstbitshigh", INT, &[INT]),
    ("firstbit_high_uint", "firstbituhigh", INT, &[INT]),
    ("firstbit_low_int", "firstbitlow", INT, &[INT]),
    ("firstbit_low_uint", "firstbitlow", INT, &[INT]),
    ("native_degrees_float", "degrees", FLOAT, &[FLOAT]),
    ("native_radians_float", "radians", FLOAT, &[FLOAT]),
    ("native_step_float", "step", FLOAT, &[FLOAT; 2]),
    ("native_mix_float", "lerp", FLOAT, &[FLOAT; 3]),
    ("native_smoothstep_float", "smoothstep", FLOAT, &[FLOAT; 3]),
    ("native_clamp_float", "nclamp", FLOAT, &[FLOAT; 3]),
    ("native_clamp_int", "sclamp", INT, &[INT; 3]),
    ("native_clamp_uint", "uclamp", INT, &[INT; 3]),
    ("reflect_float", "reflect", FLOAT4, &[FLOAT4; 2]),
    ("refract_float", "refract", FLOAT4, &[FLOAT4, FLOAT4, FLOAT]),
    ("faceforward_float", "faceforward", FLOAT4, &[FLOAT4; 3]),
    ("native_normalize_float", "normalize", FLOAT4, &[FLOAT4]),
    ("native_cross_float", "cross", FLOAT3, &[FLOAT3; 2]),
    ("native_length_float", "length", FLOAT, &[FLOAT4]),
    ("native_distance_float", "distance", FLOAT, &[FLOAT4; 2]),
    ("native_dot_float", "fdot", FLOAT, &[FLOAT4; 2]),
    ("dot_int", "sdot", INT, &[INT4; 2]),
    ("dot_uint", "udot", INT, &[INT4; 2]),
    ("dot4add_i8", "dot4add.i8packed", INT, &[INT; 3]),
    ("dot4add_u8", "dot4add.u8packed", INT, &[INT; 3]),
    ("unpack_half2_float", "unpackhalf2x16", "<2 x float>", &[INT]),
    ("discard", "discard", "void", &[]),
    ("ddx_float", "ddx", FLOAT, &[FLOAT]),
    ("ddy_float", "ddy", FLOAT, &[FLOAT]),
    ("ddx_coarse_float", "ddx.coarse", FLOAT, &[FLOAT]),
    ("ddy_coarse_float", "ddy.coarse", FLOAT, &[FLOAT]),
    ("ddx_fine_float", "ddx.fine", FLOAT, &[FLOAT]),
    ("ddy_fine_float", "ddy.fine", FLOAT, &[FLOAT]),
    ("fwidth_float", "fwidth", FLOAT, &[FLOAT]),
];

pub(super) fn operations(_: &Module, _: &Target) -> Result<String, Error> {
    let mut text = include_str!("operations.ll").to_owned();
    for (operation, intrinsic, result, types) in INTRINSICS {
        let operands = types.iter().enumerate().map(|(index, ty)| format!("{ty} %x{index}"));
        let operands = operands.collect::<Vec<_>>().join(", ");
        let (kept, given) = if *result == "void" { ("", "") } else { ("%y =", "%y") };
        text += &format!(
            "define spir_func {result} @__clg_{operation}({operands}) {{
               {kept} call {result} @llvm.spv.{intrinsic}({operands})
               ret {result} {given}
             }}\n"
        );
    }
    for (space, test, tag) in [("local", "eq", LOCAL_TAG), ("private", "uge", FIRST_PRIVATE_TAG)] {
        text += &format!(
            "define spir_func i1 @__clg_is_{space}(ptr addrspace(4) %p) {{
               %address = ptrtoint ptr addrspace(4) %p to i64
               %tag = lshr i64 %address, 32
               %is = icmp {test} i64 %tag, {tag}
               ret i1 %is
             }}\n"
        );
    }
    for (number, access) in ["ro", "wo", "rw"].into_iter().enumerate() {
        let image = format!("target(\"spirv.Image\", void, 5, 0, 0, 0, 0, 0, {number}) %image");
        text += &format!(
            "define spir_func {DESCRIPTOR} @_Z16__clg_descriptor21ocl_image1d_buffer_{access}({image}) alwaysinline {{
               %record = call {DESCRIPTOR} @llvm.spv.resource.getpointer({image}, i32 0)
               ret {DESCRIPTOR} %record
             }}\n"
        );
    }
    Ok(text)
}
