//! The text of a wrapper for each way of passing a value. `device-tests` runs the real ones.

use clforge_ir::{context, parse_text, verify};

/// The functions that wrapping adds to `library`.
fn wrapped(library: &str) -> Result<String, String> {
    let context = context();
    let module = parse_text(&context, library.as_bytes()).unwrap();
    let own = module.get_functions().count();
    clforge_wrapper_gen::wrap(&module).map_err(|error| error.to_string())?;
    verify(&module).unwrap();
    let text = module.to_string();
    Ok(text
        .split("\n\n")
        .filter(|part| part.contains("define ") || part.starts_with("attributes"))
        .skip(own)
        .collect::<Vec<_>>()
        .join("\n\n"))
}

#[test]
fn a_small_vector_is_coerced() {
    insta::assert_snapshot!(
        wrapped("define double @_Z18_cl_convert_short3Dv3_c(i32 %x) { unreachable }").unwrap()
    );
}

#[test]
fn byval_and_sret_stand_on_the_call_too() {
    let library = "define void @_Z7_cl_expDv8_f(ptr sret(<8 x float>) align 16 %y, ptr byval(<8 x float>) align 32 %x) { unreachable }";
    insta::assert_snapshot!(wrapped(library).unwrap());
}

#[test]
fn narrow_scalars_are_extended_as_each_side_expects() {
    insta::assert_snapshot!(
        wrapped("define signext i16 @_Z17_cl_convert_shorth(i8 %x) { unreachable }").unwrap()
    );
}

#[test]
fn a_pointer_changes_address_space() {
    insta::assert_snapshot!(
        wrapped("define float @_Z14_cl_vload_halfmPU7CLlocalKDh(i64 %i, ptr %p) { unreachable }")
            .unwrap()
    );
}

#[test]
fn a_wide_vector_in_registers_crosses_a_bridge() {
    let library = r#"define <8 x float> @_Z7_cl_expDv8_f(<8 x float> %x) "target-cpu"="x86-64-v3" { unreachable }"#;
    insta::assert_snapshot!(wrapped(library).unwrap());
}

#[test]
fn a_type_of_no_known_form_is_an_error_that_names_the_symbol() {
    for signature in [
        "double @_Z7_cl_expf(double %x)",
        "float @_Z7_cl_expf(float %x, float %y)",
        "void @_Z7_cl_expf(float %x)",
        "<4 x float> @_Z7_cl_expDv4_f(i64 %x)",
        "ptr @_Z7_cl_expDv4_f(ptr %x)",
    ] {
        let error = wrapped(&format!("define {signature} {{ unreachable }}")).unwrap_err();
        assert!(error.starts_with("_Z7_cl_exp") && error.contains("no known way"), "{error}");
    }
}
