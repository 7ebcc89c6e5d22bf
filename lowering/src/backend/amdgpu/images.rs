//! The operations of the library's `targets/amd-images/image/instructions.h`. Each is one intrinsic.

use std::fmt::Write;

/// LLVM's name for each geometry, its number of coordinates, and that of the lanes of a gradient.
const GEOMETRIES: [(&str, usize, usize); 6] = [
    ("1d", 1, 1),
    ("1darray", 2, 1),
    ("2d", 2, 2),
    ("2darray", 3, 2),
    ("3d", 3, 3),
    ("cube", 3, 2),
];

/// The library's name for each kind of colour, its type, and the mask of its channels.
const COLORS: [(&str, &str, u32); 3] =
    [("float4", "<4 x float>", 15), ("half4", "<4 x half>", 15), ("depth", "float", 1)];

const INDEX: &str = "<8 x i32> %image, <4 x i32> %at, i32 %level";
const POSITION: &str = "<8 x i32> %image, <4 x i32> %sampler, <4 x float> %at, float %lod, <4 x float> %dx, <4 x float> %dy";

/// The operation, its intrinsic, and the operands between the mask and the descriptor. `%at`, `%dx` and `%dy` stand for
/// as many of their lanes as the geometry has.
const RULES: [(&str, &str, &str); 5] = [
    ("load", "load.mip", "i32 %at, i32 %level"),
    ("store", "store.mip", "i32 %at, i32 %level"),
    ("sample", "sample.lz", "float %at"),
    ("sample_lod", "sample.l", "float %at, float %lod"),
    ("sample_gradients", "sample.d", "float %dx, float %dy, float %at"),
];

/// The statements that take vectors apart, and the operands with each vector's lanes in its place.
fn spread(operands: &str, coordinates: usize, axes: usize) -> (String, String) {
    let (mut statements, mut spread) = (String::new(), Vec::new());
    for operand in operands.split(", ") {
        let (ty, name) = operand.split_once(' ').unwrap_or_default();
        let lanes = match name {
            "%at" => coordinates,
            "%dx" | "%dy" => axes,
            _ => {
                spread.push(operand.to_owned());
                continue;
            }
        };
        for lane in 0..lanes {
            let _ =
                writeln!(statements, "{name}{lane} = extractelement <4 x {ty}> {name}, i32 {lane}");
            spread.push(format!("{operand}{lane}"));
        }
    }
    (statements, spread.join(", "))
}

/// The parser adds the type suffixes to an intrinsic's name.
fn define(name: &str, color: &str, statements: &str, intrinsic: &str, operands: &str) -> String {
    let (parameters, intrinsic) = (
        if name.contains("sample") || name.contains("gather") { POSITION } else { INDEX },
        format!("@llvm.amdgcn.{intrinsic}"),
    );
    if name.starts_with("store") {
        format!(
            "define void @__clg_{name}({parameters}, {color} %value) {{
               {statements} call void {intrinsic}({color} %value, {operands})
               ret void
             }}\n"
        )
    } else {
        format!(
            "define {color} @__clg_{name}({parameters}) {{
               {statements} %value = call {color} {intrinsic}({operands})
               ret {color} %value
             }}\n"
        )
    }
}

fn image(
    name: &str,
    (color, mask): (&str, u32),
    intrinsic: &str,
    (statements, operands): (String, String),
) -> String {
    let sampler = if operands.starts_with("float") { "<4 x i32> %sampler, i1 false, " } else { "" };
    let operands = format!("i32 {mask}, {operands}, <8 x i32> %image, {sampler}i32 0, i32 0");
    define(name, color, &statements, &format!("image.{intrinsic}"), &operands)
}

pub(super) fn operations() -> String {
    let mut text = String::new();
    for (kind, color, mask) in COLORS {
        for (geometry, coordinates, axes) in GEOMETRIES {
            for (operation, intrinsic, operands) in RULES {
                let name = format!("{operation}_{geometry}_{kind}");
                let operands = spread(operands, coordinates, axes);
                text += &image(&name, (color, mask), &format!("{intrinsic}.{geometry}"), operands);
            }
        }
        // A buffer's descriptor is the first four words.
        let statements = "%buffer = shufflevector <8 x i32> %image, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
                          %index = extractelement <4 x i32> %at, i32 0\n";
        for operation in ["load", "store"] {
            let (name, intrinsic) =
                (format!("{operation}_buffer_{kind}"), format!("struct.buffer.{operation}.format"));
            text += &define(
                &name,
                color,
                statements,
                &intrinsic,
                "<4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0",
            );
        }
    }
    for channel in 0..4 {
        let color = ("<4 x float>", 1 << channel);
        text +=
            &image(&format!("gather{channel}"), color, "gather4.lz.2d", spread("float %at", 2, 2));
    }
    for part in ["id", "sc", "tc", "ma"] {
        let _ = writeln!(
            text,
            "define float @__clg_cube_{part}(float %x, float %y, float %z) {{
               %part = call float @llvm.amdgcn.cube{part}(float %x, float %y, float %z)
               ret float %part
             }}"
        );
    }
    text
}
