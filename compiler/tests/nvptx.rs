//! Looks at the PTX that comes out. `device-tests` runs it, against the model or on a GPU.

use clforge_catalog::Target;
use clforge_compiler::{Library, Options, Source, compile};

fn ptx(parameters: &str, body: &str) -> String {
    let source = Source::new("test.cl", format!("kernel void k({parameters}) {{ {body} }}"));
    let spir = source.to_spir(&["-cl-std=CL3.0".into()]).unwrap().module;
    let options = Options::new(Target::named("nvptx64").unwrap());
    String::from_utf8(compile(&spir, &Library::Own, &options).unwrap().code).unwrap()
}

/// Each of `parts` comes after the one before.
#[track_caller]
fn assert_in_order(code: &str, parts: &[&str]) {
    let rest = parts.iter().try_fold(code, |rest, part| Some(rest.split_once(part)?.1));
    assert!(rest.is_some(), "expected {parts:?} in\n{code}");
}

#[test]
fn a_builtin_is_the_hardwares_instruction() {
    let buffers = "global int *i, global long *l, global float *f, global double *d";
    for (body, instructions) in [
        ("*i = convert_int_sat_rtp(*f);", &["cvt.rpi.s32.f32"][..]),
        ("*f = convert_float_rtn(*l);", &["cvt.rm.f32.s64"]),
        ("*f = convert_float_rtz(*d);", &["cvt.rz.f32.f64"]),
        ("*l = get_local_id(1);", &["%tid.y"]),
        (
            "local int t[8]; t[*l] = 1; barrier(CLK_LOCAL_MEM_FENCE); *i = t[l[1]];",
            &["st.shared", "bar.sync", "ld.shared"],
        ),
        ("*i = sub_group_shuffle(*i, *l);", &["activemask", "shfl.sync.idx"]),
        ("*i = sub_group_any(*i);", &["vote.sync.ballot"]),
        ("atomic_add(i, 2);", &["atom.global.add"]),
        // LLVM would leave out both fences.
        ("atomic_fetch_add((global atomic_int *)i, 2);", &["fence.sc", "atom.add", "fence.acq"]),
    ] {
        let code = ptx(buffers, body);
        assert_in_order(&code, instructions);
        assert!(!code.contains("call") && !code.contains(".local"), "{code}");
    }
}

#[test]
fn images_use_textures_and_surfaces() {
    let code = ptx(
        "read_only image2d_t from, write_only image2d_t to, sampler_t sampler, float2 at",
        "write_imagef(to, (int2)0, read_imagef(from, sampler, at));",
    );
    ["tex.a2d.v4.f32.f32", "suld.b.a2d", "sust.b.a2d"]
        .iter()
        .for_each(|part| assert_in_order(&code, &[part]));
}

/// The assembler may fuse a `mul` and an `add` that name no rounding, which would change the bits.
#[test]
fn the_librarys_arithmetic_names_its_rounding() {
    let code = ptx(
        "global float *f, global double *d",
        "*f = tanh(*f) ; f[1] = pow(f[1], f[2]); *d = erfc(*d);",
    );
    for loose in ["mul.f", "add.f", "sub.f", "div.approx", "div.full"] {
        assert!(!code.contains(loose), "{loose} in\n{code}");
    }
    assert_in_order(&code, &["mul.rn.f32"]);
}

/// The assembler would convert the value of a real number in a register that is wider than the store.
#[test]
fn a_store_truncates_only_a_copy() {
    let buffers = "global uchar *c, global uint *i, global float *f, global double *d";
    let code = ptx(buffers, "*c = as_uint(*f * 2);");
    assert_in_order(&code, &["add.rn.f32", "mov.b32 %bits0, %r", "st.global.b8", "], %bits0;"]);
    let code = ptx(buffers, "*i = as_ulong(*d * 2);");
    assert_in_order(&code, &["add.rn.f64", "mov.b64 %bits0, %rd", "st.global.b32", "], %bits0;"]);
    let code = ptx(buffers, "*i = as_uint(*f * 2); *d *= 2;");
    assert!(!code.contains("%bits"), "{code}");
}

/// The assembler would make all ones of -1, if it knew that the only other value is 0.
#[test]
fn an_unsigned_saturation_converts_no_negative_float() {
    let code = ptx("global uint *i, global float *f", "*i = convert_uint_sat(*f);");
    assert_in_order(&code, &["max.f32", "0f00000000", "cvt.rzi.u32.f32"]);
}
