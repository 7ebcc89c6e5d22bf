//! Generates the manual's table of `llvm.spv` intrinsics, from LLVM's own list and from what the tests' kernels use.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use clforge_catalog::Target;
use clforge_compiler::{Emit, Source};
use clforge_toolchain::Tool;
use libtest_mimic::Failed;
use regex::Regex;

use super::{compile, file};

const INTERNAL: &str = "alloca alloca.array assign.aliasing.decoration assign.decoration \
    assign.fpmaxerror.decoration assign.name assign.ptr.type assign.type assume bitcast cmpxchg const.composite \
    expect extractelt extractv gep init.global inline.asm insertelt insertv lifetime.end lifetime.start load \
    loop.merge ptrcast selection.merge store switch track.constant undef unreachable unref.global value.md";

/// The intrinsics that LLVM cannot select, each with an instruction that calls it.
const UNSELECTED: [(&str, &str); 2] = [
    ("wave.get.lane.count", "%y = call i32 @llvm.spv.wave.get.lane.count()"),
    ("resource.getdimensions.x", "%y = call i32 @llvm.spv.resource.getdimensions.x(IMAGE %image)"),
];

/// On each line, an intrinsic and what reaches it.
const BUILTINS: &str = "\
    all `all`
    any `any`
    cross `clforge_native_cross`
    ddx `clforge_ddx`
    ddx.coarse `clforge_ddx_coarse`
    ddx.fine `clforge_ddx_fine`
    ddy `clforge_ddy`
    ddy.coarse `clforge_ddy_coarse`
    ddy.fine `clforge_ddy_fine`
    degrees `clforge_native_degrees`
    discard `clforge_discard`
    distance `clforge_native_distance`
    dot4add.i8packed `clforge_dot4add_i8`
    dot4add.u8packed `clforge_dot4add_u8`
    faceforward `clforge_faceforward`
    fdot `clforge_native_dot`
    firstbitlow `ctz`, `clforge_firstbit_low`
    firstbitshigh `clforge_firstbit_high` of an `int`
    firstbituhigh `clz`, `clforge_firstbit_high` of a `uint`
    flattened.thread.id.in.group `get_local_id` and the other ids
    frac `clforge_frac`
    fwidth `clforge_fwidth`
    generic.cast.to.ptr.explicit `to_global`, `to_local`, `to_private`
    global.offset `get_global_offset`
    global.size `get_global_size`
    group.id `get_group_id`
    group.memory.barrier.with.group.sync `barrier`
    isinf `isinf`
    isnan `isnan`
    length `clforge_native_length`
    lerp `clforge_native_mix`
    nclamp `clforge_native_clamp` of a `float`
    normalize `clforge_native_normalize`
    num.subgroups `clforge_wave_count`
    num.workgroups `get_num_groups`
    pushconstant.getpointer An argument that is a value
    radians `clforge_native_radians`
    reflect `clforge_reflect`
    refract `clforge_refract`
    resource.counterhandlefrombinding `clforge_counter_increment`, `clforge_counter_decrement`
    resource.counterhandlefromimplicitbinding `clforge_ticket`
    resource.getpointer An access to a buffer
    resource.handlefrombinding An argument that is a buffer or a typed buffer
    resource.handlefromimplicitbinding The work-item functions, which read the launch's block
    resource.load.typedbuffer `read_imagef`, `read_imagei` and the other image reads
    resource.nonuniformindex `clforge_non_uniform`
    resource.store.typedbuffer `write_imagef`, `write_imagei` and the other image writes
    resource.updatecounter `clforge_counter_increment`, `clforge_counter_decrement`, `clforge_ticket`
    rsqrt `native_rsqrt`, `half_rsqrt`
    saturate `clforge_saturate`
    sclamp `clforge_native_clamp` of an `int`
    sdot `clforge_dot` of `int` vectors
    sign `clforge_sign`
    smoothstep `clforge_native_smoothstep`
    step `clforge_native_step`
    subgroup.id `clforge_wave_id`
    subgroup.local.invocation.id `clforge_wave_lane`
    subgroup.max.size `get_max_sub_group_size`
    subgroup.size `clforge_wave_size`
    thread.id `get_global_id`
    thread.id.in.group `get_local_id`
    uclamp `clforge_native_clamp` of a `uint`
    udot `clforge_dot` of `uint` vectors
    unpackhalf2x16 `clforge_unpack_half2`
    wave.active.countbits `clforge_wave_count_votes`
    wave.all `clforge_wave_all`
    wave.any `clforge_wave_any`
    wave.ballot `clforge_wave_ballot`
    wave.is.first.lane `clforge_wave_is_first`
    wave.readlane `clforge_wave_read`
    wave.reduce.max `clforge_wave_max` of an `int` or a `float`
    wave.reduce.min `clforge_wave_min` of an `int` or a `float`
    wave.reduce.sum `clforge_wave_sum`
    wave.reduce.umax `clforge_wave_max` of a `uint`
    wave.reduce.umin `clforge_wave_min` of a `uint`
    workgroup.size `get_local_size`";

/// The files that other tests run or validate, with the best evidence first.
const EXAMPLES: [(&str, &str, &str); 5] = [
    ("shader_arithmetic.cl", "vulkan", "Runs on `vulkan`"),
    ("shader_waves.cl", "vulkan", "Runs on `vulkan`"),
    ("resources.cl", "vulkan", "Runs on `vulkan`"),
    ("opencl.cl", "spirv64", "Runs on `spirv64`"),
    ("pixels.cl", "vulkan", "Passes `spirv-val`"),
];

fn llvms_own() -> Result<BTreeSet<String>, Failed> {
    let folder =
        Tool::llvm("llvm-config", "CLFORGE_LLVM_CONFIG")?.run(["--includedir"], b"")?.stdout;
    let header = Path::new(str::from_utf8(&folder)?.trim()).join("llvm/IR/IntrinsicsSPIRV.h");
    let (header, comment) = (fs::read_to_string(header)?, Regex::new(r"// llvm\.spv\.(\S+)")?);
    Ok(comment.captures_iter(&header).map(|found| found[1].into()).collect())
}

/// The manual's evidence for each intrinsic that an example calls.
fn evidence(names: &BTreeSet<String>) -> Result<BTreeMap<&str, String>, Failed> {
    let (mut evidence, call) = (BTreeMap::new(), Regex::new(r"call [^@\n]*@llvm\.spv\.([\w.]+)")?);
    for (example, target, how) in EXAMPLES {
        let ir = compile(&Source::read(&file(example))?, Target::named(target)?, Emit::Ir)?;
        let ir = String::from_utf8(ir)?;
        // The back end itself makes this call, for a variable in the push constants' address space.
        let pushed =
            ir.contains("load i32, ptr addrspace(13)").then_some("pushconstant.getpointer");
        for symbol in
            call.captures_iter(&ir).filter_map(|found| Some(found.get(1)?.as_str())).chain(pushed)
        {
            // A symbol is the longest such name, and then types.
            let name =
                names.iter().rfind(|name| format!("{symbol}.").starts_with(&format!("{name}.")));
            let name = name.ok_or_else(|| format!("LLVM has no llvm.spv.{symbol}"))?;
            evidence.entry(name.as_str()).or_insert_with(|| format!("{how}, in `{example}`"));
        }
    }
    Ok(evidence)
}

/// The manual's table is current. With `CLFORGE_REWRITE=1`, the test rewrites the table first.
pub fn table_is_current() -> Result<(), Failed> {
    const HEAD: &str = "| `llvm.spv.` | Reached by | Evidence |\n|---|---|---|\n";
    let names = llvms_own()?;
    let evidence = evidence(&names)?;
    let mut rows = BTreeMap::new();
    for (name, builtin) in BUILTINS.lines().filter_map(|line| line.trim().split_once(' ')) {
        rows.insert(
            name,
            [builtin, evidence.get(name).ok_or_else(|| format!("no example calls {name}"))?],
        );
    }
    rows.extend(INTERNAL.split(' ').map(|name| (name, ["Nothing", "Internal to the back end"])));
    rows.extend(UNSELECTED.map(|(name, _)| (name, ["Nothing", "No selection in LLVM 22"])));
    assert_eq!(Vec::from_iter(rows.keys()), Vec::from_iter(&names));

    let mut table = HEAD.to_owned();
    for (name, [builtin, evidence]) in rows {
        writeln!(table, "| `{name}` | {builtin} | {evidence} |")?;
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/spirv-intrinsics.md");
    let page = fs::read_to_string(&path)?;
    let current = page[..page.find(HEAD).ok_or("the page has no table")?].to_owned() + &table;
    if std::env::var_os("CLFORGE_REWRITE").is_some_and(|value| value == "1") {
        fs::write(&path, &current)?;
    }
    assert!(fs::read_to_string(&path)? == current, "run this test with CLFORGE_REWRITE=1");
    Ok(())
}

pub fn two_are_not_selected() -> Result<(), Failed> {
    let llc = Tool::llvm("llc", "CLFORGE_LLC")?;
    let select = |call: &str| {
        let text = format!(
            r#"@name = private constant [2 x i8] c"b\00"
               define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {{
                 %image = call IMAGE @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
                 {call}
                 call void @llvm.spv.resource.store.typedbuffer(IMAGE %image, i32 %y, <4 x i32> zeroinitializer)
                 ret void
               }}"#
        );
        let text = text.replace("IMAGE", r#"target("spirv.Image", i32, 5, 2, 0, 0, 2, 33)"#);
        llc.run(["-mtriple=spirv1.5-unknown-vulkan1.2-compute", "-o", "-"], text.as_bytes())
    };
    select("%y = call i32 @llvm.spv.subgroup.size()")?;
    for (name, call) in UNSELECTED {
        let error = select(call).err().ok_or_else(|| format!("LLVM now selects {name}"))?;
        assert!(error.to_string().contains("selection not implemented"), "{error}");
    }
    Ok(())
}
