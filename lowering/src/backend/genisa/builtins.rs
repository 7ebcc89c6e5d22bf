//! The intrinsic that each `__builtin_IB_` name becomes, and its operands.

use super::{INTRINSIC, UNBOUND};
use Operand::{FloatLane, IntLane, Integer, Parameter, Real, Truth};

/// One operand of an intrinsic.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// The builtin's parameter of this number.
    Parameter(u32),
    /// The bits of one lane of a parameter, as an int. A scalar is its own lane 0.
    IntLane(u32, u32),
    /// The bits of one lane of a parameter, as a float.
    FloatLane(u32, u32),
    Integer(u64),
    Real(f64),
    Truth(bool),
}

pub(super) struct Rule {
    /// `{r}` stands for the suffix of the result's type, `{0}` and so on for those of the parameters, and `{n}` for
    /// that of the last one.
    pub(super) callee: String,
    /// The intrinsic's operands. `None` passes the builtin's parameters on as they are.
    pub(super) operands: Option<Vec<Operand>>,
}

/// The builtins that keep their parameters, by their intrinsic of LLVM's.
const LLVM: &[(&str, &[&str])] = &[
    ("ceil.{r}", &["frnd_pi"]),
    ("floor.{r}", &["frnd_ni"]),
    ("trunc.{r}", &["frnd_zi"]),
    ("cos.{r}", &["native_cosf", "native_cosh"]),
    ("sin.{r}", &["native_sinf", "native_sinh"]),
    ("exp2.{r}", &["native_exp2f", "native_exp2h"]),
    ("log2.{r}", &["native_log2f", "native_log2h"]),
    ("sqrt.{r}", &["native_sqrtf", "native_sqrth", "native_sqrtd"]),
    ("pow.{r}", &["native_powrf"]),
    ("fma.{r}", &["fma", "fmah"]),
    ("maxnum.{r}", &["fmax", "dmax", "HMAX"]),
    ("minnum.{r}", &["fmin", "dmin", "HMIN"]),
    ("ctpop.{r}", &["popcount_1u8", "popcount_1u16", "popcount_1u32"]),
    ("spv.generic.cast.to.ptr.explicit.{r}", &["to_local", "to_private"]),
];

/// The builtins that keep their parameters, by their intrinsic of GenISA's.
const GENISA: &[(&str, &[&str])] = &[
    ("ROUNDNE", &["frnd_ne"]),
    ("IEEE.Sqrt", &["ieee_sqrt"]),
    ("IEEE.Divide.{r}", &["ieee_divide", "ieee_divide_f64"]),
    ("add.rtz.{r}", &["add_rtz_f32", "add_rtz_f64"]),
    ("mul.rtz.{r}", &["mul_rtz_f32", "mul_rtz_f64"]),
    ("fma.rtz.{r}", &["fma_rtz_f32", "fma_rtz_f64"]),
    ("fma.rtp.{r}", &["fma_rtp_f64"]),
    ("fma.rtn.{r}", &["fma_rtn_f64"]),
    ("bfi", &["bfi"]),
    ("ibfe", &["ibfe"]),
    ("ubfe", &["ubfe"]),
    ("bfrev", &["bfrev"]),
    ("dp4a.ss", &["dp4a_ss"]),
    ("dp4a.su", &["dp4a_su"]),
    ("dp4a.us", &["dp4a_us"]),
    ("dp4a.uu", &["dp4a_uu"]),
    ("threadgroupbarrier", &["thread_group_barrier"]),
    ("threadgroupbarrier.signal", &["thread_group_barrier_signal"]),
    ("threadgroupbarrier.wait", &["thread_group_barrier_wait"]),
    ("memoryfence", &["memfence"]),
    ("typedmemoryfence", &["typedmemfence"]),
    ("flushsampler", &["flush_sampler_cache"]),
    ("simdLaneId", &["simd_lane_id"]),
    ("assume.uniform.{0}i8", &["assume_uniform"]),
    ("cycleCounter", &["read_cycle_counter"]),
    ("source.value", &["source_value"]),
    ("SetDebugReg", &["set_dbg_register"]),
    ("movflag", &["movflag"]),
    ("movcr", &["movcr"]),
    ("getSR0", &["get_sr0"]),
    ("hw.thread.id", &["hw_thread_id"]),
    ("slice.id", &["slice_id"]),
    ("subslice.id", &["subslice_id"]),
    ("dual.subslice.id", &["dual_subslice_id"]),
    ("eu.id", &["eu_id"]),
    ("eu.thread.id", &["eu_thread_id"]),
    ("eu.thread.pause", &["eu_thread_pause"]),
    ("extractMVAndSAD", &["extract_mv_and_sad"]),
    ("cmpSADs", &["cmp_sads"]),
    ("simdMediaRegionCopy", &["simdMediaRegionCopy"]),
];

/// The video builtins that take images and keep their parameters, by their intrinsic.
const VIDEO: &[(&str, &[&str])] = &[
    ("vmeSendIME", &["vme_send_ime"]),
    ("vmeSendFBR", &["vme_send_fbr"]),
    ("vmeSendSIC", &["vme_send_sic"]),
    ("vaErode", &["va_erode_64x4"]),
    ("vaDilate", &["va_dilate_64x4"]),
    ("vaMinMax", &["va_minmax"]),
    ("vaMinMaxFilter", &["va_minmaxfilter_16x4_SLM"]),
    ("vaConvolve", &["va_convolve_16x4_SLM"]),
    ("vaConvolveGRF.16x1", &["va_convolve_16x1"]),
    ("vaConvolveGRF.16x4", &["va_convolve_16x4"]),
    ("vaCentroid", &["va_centroid"]),
    ("vaBoolCentroid", &["va_boolcentroid"]),
    ("vaBoolSum", &["va_boolsum"]),
];

/// The conversions, by their intrinsic. Both names go on with a rounding mode.
const CONVERSIONS: &[(&str, &[&str])] = &[
    ("ftof", &["ftoh", "dtoh", "dtof"]),
    ("itof", &["itof", "itofp64"]),
    ("uitof", &["uitof", "uitofp64"]),
    ("ftoi", &["dtoi8", "dtoi16", "dtoi32", "dtoi64"]),
    ("ftoui", &["dtoui8", "dtoui16", "dtoui32", "dtoui64"]),
];

/// A builtin on messages, where `PART` is the size of a part of a phase. Then its intrinsic for a message that is a
/// uint, and that for a vector.
const MESSAGES: &[[&str; 3]] = &[
    ["create_message_phases", "createMessagePhases", "createMessagePhasesV.{r}"],
    [
        "create_message_phases_no_init",
        "createMessagePhasesNoInit",
        "createMessagePhasesNoInitV.{r}",
    ],
    ["get_message_phase", "getMessagePhase", "getMessagePhaseV.{0}"],
    ["set_message_phase", "setMessagePhase", "setMessagePhaseV.{r}"],
    ["get_message_phase_PART", "getMessagePhaseX.{r}", "getMessagePhaseXV.{r}.{0}"],
    ["set_message_phase_PART", "setMessagePhaseX.{n}", "setMessagePhaseXV.{r}.{n}"],
    ["broadcast_message_phase_PART", "broadcastMessagePhase.{r}", "broadcastMessagePhaseV.{r}.{0}"],
    ["simd_get_message_phase_PART", "simdGetMessagePhase.{r}", "simdGetMessagePhaseV.{r}.{0}"],
    ["simd_set_message_phase_PART", "simdSetMessagePhase.{n}", "simdSetMessagePhaseV.{r}.{n}"],
    ["set_message_phase_legacy", "setMessagePhase.legacy", ""],
    ["set_message_phase_legacy_PART", "setMessagePhaseX.legacy.{n}", ""],
];

/// The rule of a builtin, by what follows its prefix.
pub(super) fn rule(name: &str) -> Option<Rule> {
    let direct =
        |prefix: &str, callee: &str| Rule { callee: [prefix, callee].concat(), operands: None };
    let conversion = || {
        let (stem, mode) = name.rsplit_once('_')?;
        Some(direct(INTRINSIC, &format!("{}.{mode}.{{r}}.{{0}}", find(CONVERSIONS, stem)?)))
    };
    [("llvm.", LLVM), (INTRINSIC, GENISA), (UNBOUND, VIDEO)]
        .into_iter()
        .find_map(|(prefix, table)| Some(direct(prefix, find(table, name)?)))
        .or_else(conversion)
        .or_else(|| Some(direct(INTRINSIC, message(name)?)))
        .or_else(|| image(name))
        .or_else(|| rearranged(name))
}

fn find(table: &[(&'static str, &[&str])], name: &str) -> Option<&'static str> {
    table.iter().find(|(_, names)| names.contains(&name)).map(|&(callee, _)| callee)
}

fn message(name: &str) -> Option<&'static str> {
    let without = |name: &str, ends: &[&str]| {
        ends.iter().find_map(|end| name.strip_suffix(end)).map(String::from)
    };
    let of_vector = without(name, &["_uint2", "_uint4", "_uint8"]);
    let stem = of_vector.as_deref().unwrap_or(name);
    let stem =
        without(stem, &["_ub", "_uw", "_dw", "_uq"]).map_or(stem.into(), |stem| stem + "_PART");
    let row = MESSAGES.iter().find(|row| row[0] == stem)?;
    Some(row[if of_vector.is_some() { 2 } else { 1 }]).filter(|callee| !callee.is_empty())
}

fn rearranged(name: &str) -> Option<Rule> {
    let message_and_frames = (0..4).map(Parameter);
    let (prefix, callee, operands) = match name {
        // The second says whether the helper lanes of a pixel shader vote.
        "WaveBallot" => (INTRINSIC, "WaveBallot", vec![Parameter(0), Integer(0)]),
        // The accelerator is left out: the message holds its settings.
        "vme_send_fbr_new" => (UNBOUND, "vmeSendFBR2", message_and_frames.collect()),
        "vme_send_sic_new" => (UNBOUND, "vmeSendSIC2", message_and_frames.collect()),
        _ if name.starts_with("vme_send_ime_new_") => {
            (UNBOUND, "vmeSendIME2.{r}.{0}", message_and_frames.chain([Parameter(5)]).collect())
        }
        // LLVM wants a constant alignment, and works out its own.
        _ if name.starts_with("memcpy_") => (
            "llvm.",
            "memcpy.{0}.{1}.i32",
            vec![Parameter(0), Parameter(1), Parameter(2), Truth(false)],
        ),
        _ => return None,
    };
    Some(Rule { callee: [prefix, callee].concat(), operands: Some(operands) })
}

/// The rule of a builtin on an image. Its coordinates are the axes, then the layer, then zeros.
fn image(name: &str) -> Option<Rule> {
    let (family, rest) = name.split_once('_')?;
    let (shape, operation) = rest.split_once('_')?;
    let axes = shape.get(..1)?.parse::<u32>().ok()?;
    let coordinates = axes + u32::from(shape.ends_with("arr"));
    let [x, y, z] =
        [0, 1, 2].map(|lane| if lane < coordinates { IntLane(1, lane) } else { Integer(0) });
    let floats = |parameter, count| {
        [0, 1, 2].map(|lane| if lane < count { FloatLane(parameter, lane) } else { Real(0.0) })
    };
    let ([u, v, r], dx, dy) = (floats(2, coordinates), floats(3, axes), floats(4, axes));
    let (image, sampler, zero) = (Parameter(0), Parameter(1), Real(0.0));

    let (callee, mut operands) = match (family, operation.trim_end_matches("ui")) {
        ("OCL", "ld") => ("ldptr.{r}", vec![x, y, Parameter(2), z, image]),
        ("OCL", "ldmcs") => ("ldmcsptr.{r}.i32", vec![x, y, z, Integer(0), image]),
        ("OCL", "ld2dms") => {
            let (sample, low, high) = (Parameter(2), IntLane(3, 0), IntLane(3, 1));
            ("ldmsptr.{r}", vec![sample, low, high, x, y, z, Integer(0), image])
        }
        // The zeros are the index in a cube array, and then the least level of detail.
        ("OCL", "sample_l") => {
            ("sampleLptr.{r}.f32", vec![Parameter(3), u, v, r, zero, image, sampler])
        }
        ("OCL", "sample_d") => (
            "sampleDptr.{r}.f32",
            vec![u, dx[0], dy[0], v, dx[1], dy[1], r, dx[2], dy[2], zero, zero, image, sampler],
        ),
        ("write", "" | "f") => {
            let color = (0..4).map(|lane| FloatLane(2, lane));
            ("typedwrite", [image, x, y, z, Parameter(3)].into_iter().chain(color).collect())
        }
        _ => return None,
    };
    if family == "OCL" {
        // The offsets from the coordinates.
        operands.extend([Integer(0); 3]);
    }
    Some(Rule { callee: [UNBOUND, callee].concat(), operands: Some(operands) })
}
