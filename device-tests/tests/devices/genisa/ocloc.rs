//! Compares clforge's lowering with that of Intel's own compiler.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use clforge_catalog::image::Sampler;
use clforge_compiler::{Emit, Options};
use clforge_toolchain::Tool;
use libtest_mimic::{Completion, Failed, Trial};
use regex::Regex;

use super::calls::{self, Call};
use super::{compile, genisa, header, ir};
use crate::cases::files_in;
use crate::{codegen, is_deep};

pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, test: fn(&Ocloc) -> Result<(), Failed>| {
        Trial::ignorable_test(format!("genisa::ocloc::{name}"), move || {
            match Tool::find("ocloc", "CLFORGE_OCLOC", &["ocloc".into()]) {
                Ok(tool) => test(&Ocloc(tool)).map(|()| Completion::Completed),
                Err(error) => Ok(Completion::ignored_with(error.to_string())),
            }
        })
    };
    vec![
        trial("resolves_each_builtin_alike", resolves_alike),
        trial("binds_alike", binds_alike),
        trial("picks_the_same_intrinsics_for_opencl_builtins", picks_alike),
        trial("finds_the_same_calls_in_the_spirv", reads_spirv_alike),
        trial("builds_the_spirv", builds),
        trial("builds_generic_and_wide_local_atomics", builds_atomics),
        trial("builds_masks_and_carries", builds_masks_and_carries),
        trial("builds_comparisons_of_pointers", compares_pointers),
    ]
}

struct Ocloc(Tool);

impl Ocloc {
    /// The device to compile for. Skylake has doubles and the video unit, and Tiger Lake has dp4a.
    fn device(input: &[u8]) -> &'static str {
        if input.windows(12).any(|text| text == b"GenISA.dp4a.") { "tgllp" } else { "skl" }
    }

    /// The ocloc command that compiles a file in `folder`, and writes `out` there.
    fn command(&self, folder: &Path, input: &[u8], options: &[&str]) -> Result<Command, Failed> {
        fs::write(folder.join("in"), input)?;
        let mut command = Command::new(&self.0.path);
        command.current_dir(folder).args([
            "compile",
            "-file",
            "in",
            "-device",
            Self::device(input),
        ]);
        command.args(["-output", "out", "-output_no_suffix"]).args(options);
        Ok(command)
    }

    /// IGC's IR, just after it has resolved its builtins. ocloc is stopped before its code generator, which never
    /// ends on a video message that makes no sense.
    fn resolved(&self, input: &[u8], options: &[&str]) -> Result<String, Failed> {
        let folder = tempfile::tempdir()?;
        let (mut command, log) =
            (self.command(folder.path(), input, options)?, folder.path().join("log"));
        command.env("IGC_ShaderDumpEnable", "1").env("IGC_DumpToCustomDir", folder.path());
        let mut ocloc = command.stdout(File::create(&log)?).stderr(Stdio::null()).spawn()?;
        let dump = |end| {
            files_in(folder.path()).into_iter().find(|file| file.to_string_lossy().ends_with(end))
        };
        while ocloc.try_wait()?.is_none() && dump("_optimized.ll").is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        ocloc.kill().and_then(|()| ocloc.wait())?;
        match dump("_afterUnification.ll") {
            Some(file) => Ok(fs::read_to_string(file)?),
            None => Err(format!("ocloc dumped nothing: {}", fs::read_to_string(log)?).into()),
        }
    }

    fn ir_of(&self, source: &str) -> Result<String, Failed> {
        let options = "-options -cl-std=CL2.0 -internal_options -cl-ext=+cl_khr_gl_msaa_sharing";
        self.resolved(source.as_bytes(), &Vec::from_iter(options.split(' ')))
    }

    /// Checks that ocloc compiles a module. Its exit status is not enough, as it exits with 0 after some errors, and leaves
    /// a name that it does not know as a call.
    fn build(&self, spirv: &[u8]) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let output = self.command(folder.path(), spirv, &["-spirv_input"])?.output()?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !output.status.success() || log.contains("error") || log.contains("undefined") {
            return Err(format!("ocloc: {}: {log}", output.status).into());
        }
        assert!(fs::read(folder.path().join("out"))?.starts_with(b"\x7fELF"));
        Ok(())
    }
}

/// IGC's calls, with the pointers of LLVM 22, and with the bugs of its resolver fixed.
fn fixed(calls: &[Call]) -> Vec<Call> {
    let typed_bytes = Regex::new(r"\.(p\d)i8").unwrap();
    let through_image = Regex::new(r"\.(p\d+)p1[\w.]+?(\.p\d+i32)?$").unwrap();
    let fix = |call: &Call| {
        let Call { mut callee, operands } = call.clone();
        if callee.starts_with("llvm.memcpy") {
            callee = typed_bytes.replace_all(&callee, ".$1").into();
        }
        // IGC passes the image of a gradient or a multisample read as a pointer to a pointer.
        callee = through_image.replace(&callee, ".${1}f32$2").into();
        // IGC mangles this intrinsic's name with the type of an offset, in place of the image's.
        if let Some(stem) = callee.strip_suffix(".i32").filter(|stem| stem.contains("ldmcsptr")) {
            callee =
                format!("{stem}.p{}f32", operands[4].replace(|c: char| !c.is_ascii_digit(), ""));
        }
        Call { callee, operands }
    };
    // The pointer that this call gives has already been replaced by a null one.
    calls.iter().filter(|call| !call.callee.contains("GetBufferPtr")).map(fix).collect()
}

/// Undoes the changes that IGC makes to a builtin's call besides resolving it.
fn plainly(name: &str, call: &mut Call) {
    let count = call.operands.len();
    match name {
        // IGC gives the read of floats a result of ints.
        _ if name.ends_with("ld2dms") => call.callee = call.callee.replace("v4i32", "v4f32"),
        // IGC has found that the generic pointer is a global one.
        _ if name.contains("generic") => call.callee = call.callee.replace(".p1", ".p4"),
        // IGC passes the image and the sampler on as they are, and its library has their indices there.
        _ if name.starts_with("va_") => call.operands[count - 2..].fill("i32 0".into()),
        // IGC's reader of SPIR-V widens a bool.
        _ if name.ends_with("memfence") => {
            let narrow =
                |text: &String| text.replace("i8 0", "i1 false").replace("i8 1", "i1 true");
            call.operands = call.operands.iter().map(narrow).collect();
        }
        _ => {}
    }
}

/// Each builtin becomes the intrinsics that IGC makes of it, with the same names, suffixes and operands.
fn resolves_alike(ocloc: &Ocloc) -> Result<(), Failed> {
    const OTHERWISE: [&str; 7] = [
        // IGC passes the image unbound.
        "samplepos",
        // IGC resolves these to arithmetic on addresses.
        "to_local",
        "to_private",
        // IGC crashes as it dumps these.
        "set_message_phase_ub",
        "set_message_phase_uw",
        "set_message_phase_dw",
        // clforge refuses this.
        "memcpy_private_to_constant",
    ];
    let mut builtins = header::builtins()?;
    builtins.retain(|builtin| !OTHERWISE.contains(&builtin.name.as_str()));
    let source = header::text() + &builtins.iter().map(header::Builtin::kernel).collect::<String>();
    let (ours, theirs) =
        (calls::of_kernels(&ir(&source)?), calls::of_kernels(&ocloc.ir_of(&source)?));
    let mut differences = String::new();
    for header::Builtin { name, .. } in &builtins {
        let kernel = format!("k_{name}");
        let (ours, mut theirs) = (&ours[&kernel], fixed(&theirs[&kernel]));
        theirs.iter_mut().for_each(|call| plainly(name, call));
        if ours.is_empty() || *ours != theirs {
            differences += &format!("{name}:\n  ours {ours:?}\n  IGC's {theirs:?}\n");
        }
    }
    if differences.is_empty() { Ok(()) } else { Err(differences.into()) }
}

/// The bindings are IGC's, in a kernel that mixes images of several types with buffers and uses each constant sampler twice.
fn bound_kernel() -> String {
    let read = |(index, sampler): (usize, Sampler)| {
        format!(
            "const sampler_t s{index} = {}; out[{}] = __builtin_IB_OCL_2d_sample_l(plane, s{index}, {index}, 0);",
            sampler.bits() as u8,
            index + 5
        )
    };
    let constants: String = Sampler::all().chain(Sampler::all()).enumerate().map(read).collect();
    header::text()
        + "kernel void k(image3d_t volume, write_only image2d_array_t layers, image2d_array_t stack, sampler_t first,
                         constant int *unused, image2d_t plane, write_only image1d_t line, image2d_t other,
                         global float4 *out, sampler_t second, local int *shared, image1d_array_t rows) {
             out[0] = __builtin_IB_OCL_3d_sample_l(volume, second, 1, 2);
             out[1] = __builtin_IB_OCL_2darr_sample_l(stack, first, 3, 4);
             out[2] = __builtin_IB_OCL_2d_ld(other, 5, 6);
             out[3] = __builtin_IB_OCL_1darr_ld(rows, 7, 8);
             __builtin_IB_write_2darr_ui(layers, 9, 10, 11);
             __builtin_IB_write_1d_ui(line, 12, 13, 14);"
        + &constants
        + "}"
}

fn binds_alike(ocloc: &Ocloc) -> Result<(), Failed> {
    let (ours, theirs) = (ir(&bound_kernel())?, ocloc.ir_of(&bound_kernel())?);
    assert_eq!(calls::of_kernels(&ours)["k"], fixed(&calls::of_kernels(&theirs)["k"]));

    // Nodes that are alike are written once, so each field is found through its number.
    let node = |ir: &str, number: &str| {
        let line = ir.lines().find_map(|line| line.strip_prefix(&format!("{number} = !{{")));
        Vec::from_iter(line.unwrap().trim_end_matches('}').split(", ").map(String::from))
    };
    let list =
        Regex::new(r"!clforge.constant_samplers (!\d+)")?.captures(&ours).ok_or("no samplers")?;
    let described: Vec<_> = node(&ours, &list[1]).iter().map(|row| node(&ours, row)).collect();
    let entry = Regex::new(r#"(!\d+) = !\{!"inlineSamplersMDVec"#)?;
    let expected = entry.captures_iter(&theirs).map(|found| {
        let fields: Vec<_> =
            node(&theirs, &found[1])[1..].iter().map(|field| node(&theirs, field)).collect();
        ["index", "m_Value", "addressMode", "TCXAddressMode", "MagFilterType", "NormalizedCoords"]
            .map(|name| {
                fields.iter().find(|field| field[0] == format!("!\"{name}\"")).unwrap()[1].clone()
            })
    });
    assert_eq!(described, expected.collect::<Vec<_>>());
    assert_eq!(described.len(), Sampler::all().count());
    Ok(())
}

/// IGC's library has its own workarounds, so its calls need only include ours, with the same constant operands.
/// That library converts doubles in software, so only the test of IGC's builtins covers those intrinsics.
fn picks_alike(ocloc: &Ocloc) -> Result<(), Failed> {
    const STATEMENTS: [&str; 17] = [
        "*f = convert_float_rtp(*i)",
        "*f = convert_float_rtn(*(global uint *)i)",
        "*d = convert_double_rtp(*(global long *)i)",
        "vstore_half_rtp(*f, 0, (global half *)i)",
        "*f = rint(*f)",
        "*i = atomic_add(i, 3)",
        "*i = atomic_min(i, 3)",
        "*i = atomic_max((global uint *)i, 3)",
        "*i = atomic_xor(l, 3)",
        "*i = atomic_xchg(l, 3)",
        "*i = atomic_cmpxchg(i, 3, 4)",
        "*i = atom_add((global long *)i, 3)",
        "*i = atom_max((global ulong *)i, 3)",
        "*l = 1; barrier(CLK_LOCAL_MEM_FENCE); *i = l[1]",
        "*f = read_imagef(plane, (int2)(*i, i[1])).x",
        "*f = read_imagef(plane, sampler, vload2(0, f)).x",
        "write_imagef(volume, *(global int4 *)i, *(global float4 *)f)",
    ];
    let kernel = |(index, statement)| {
        format!(
            "kernel void k{index}(global float *f, global double *d, global int *i, local int *l, image2d_t plane,
                                  sampler_t sampler, write_only image3d_t volume) {{ {statement}; }}\n"
        )
    };
    let source: String = STATEMENTS.iter().enumerate().map(kernel).collect();
    let source = format!("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n{source}");
    let (ours, theirs) =
        (calls::of_kernels(&ir(&source)?), calls::of_kernels(&ocloc.ir_of(&source)?));
    let mut differences = String::new();
    for (index, statement) in STATEMENTS.iter().enumerate() {
        let name = format!("k{index}");
        let (ours, theirs) = (of_genisa(&ours[&name]), of_genisa(&theirs[&name]));
        if ours.is_empty() || !ours.is_subset(&theirs) {
            differences += &format!("{statement}:\n  ours {ours:?}\n  IGC's {theirs:?}\n");
        }
    }
    if differences.is_empty() { Ok(()) } else { Err(differences.into()) }
}

fn of_genisa(calls: &[Call]) -> BTreeSet<Call> {
    fixed(calls).into_iter().filter(|call| call.callee.contains("GenISA")).collect()
}

/// Compares clforge's two outputs: the model runs the IR, whereas a GPU runs what IGC makes of the SPIR-V.
fn reads_spirv_alike(ocloc: &Ocloc) -> Result<(), Failed> {
    let builtins = header::builtins()?;
    let has_an_image = |name: &str| name.starts_with("OCL_") || name.starts_with("write_");
    let kernels = builtins.iter().filter(|builtin| has_an_image(&builtin.name));
    let source = bound_kernel() + &kernels.map(header::Builtin::kernel).collect::<String>();
    let spirv = compile(&source, Emit::Object)?;
    ocloc.build(&spirv)?;
    let theirs = calls::of_kernels(&ocloc.resolved(&spirv, &["-spirv_input"])?);
    for (name, ours) in calls::of_kernels(&ir(&source)?) {
        let mut theirs = fixed(&theirs[&name]);
        theirs.iter_mut().for_each(|call| plainly(&name, call));
        assert_eq!(ours, theirs, "{name}");
    }
    Ok(())
}

fn builds(ocloc: &Ocloc) -> Result<(), Failed> {
    let mut count = 0;
    codegen::for_each_program(Options::new(genisa()), |artifact| {
        count += 1;
        if is_deep() || count % 4 == 1 {
            ocloc.build(&artifact.code)?;
        }
        Ok(())
    })
}

fn compares_pointers(ocloc: &Ocloc) -> Result<(), Failed> {
    let source = "kernel void k(global int *a, global int *b, local int *c) {
        int *either = b[0] ? (int *)a : (int *)c;
        a[0] = a == b; a[1] = a + b[1] != b; a[2] = to_local(either) == 0;
    }";
    ocloc.build(&compile(source, Emit::Object)?)
}

fn builds_atomics(ocloc: &Ocloc) -> Result<(), Failed> {
    let source = "kernel void k(global atomic_uint *a, local atomic_ulong *b, global int *c) {
        c[0] = atomic_fetch_add(c[1] ? (atomic_uint *)a : (atomic_uint *)b, 1);
        c[2] = atomic_cmpxchg((local int *)b, 4, 5);
        barrier(CLK_LOCAL_MEM_FENCE);
        c[1] = atomic_fetch_sub(b + 1, 3UL);
    }";
    ocloc.build(&compile(source, Emit::Object)?)
}

fn builds_masks_and_carries(ocloc: &Ocloc) -> Result<(), Failed> {
    let source = "kernel void k(global float2 *x, global long *n) {
        x[0] = tgamma(x[get_global_id(0)]);
        n[0] = mad_sat(n[1], n[2], n[3]);
    }";
    ocloc.build(&compile(source, Emit::Object)?)
}
