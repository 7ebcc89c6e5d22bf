//! A kernel for each `__ockl_image_` function, and launches of it.

use std::fmt::Write;

use clforge_catalog::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Layout, PixelFormat, Sampler, Shape,
};
use clforge_compiler::{Source, SpirModule};
use clforge_runtime::{Argument, Launch, NdRange};
use clforge_toolchain::Clang;
use libtest_mimic::Failed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;

use crate::is_deep;

/// The number of calls that one launch makes.
pub const CALLS: usize = 24;
/// The number of words that a call records: the model's `instruction`, and then the result.
pub const WORDS: usize = 40;

pub const SAMPLERS: [Sampler; 3] = [
    Sampler::new(true, Addressing::ClampToEdge, Filter::Linear),
    Sampler::new(true, Addressing::Repeat, Filter::Nearest),
    Sampler::new(false, Addressing::Clamp, Filter::Nearest),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function {
    /// The operation in the function's name, such as `sampleh_lod`.
    pub operation: String,
    /// The image shape in the function's name, such as `2Da`.
    pub shape: String,
    result: String,
    parameters: Vec<String>,
}

/// The `__ockl_image_` functions in a module's IR. Their types become OpenCL's, and a descriptor's is `ptr`.
pub fn functions_in(text: &str) -> Result<Vec<Function>, Failed> {
    let ty = r"<\d x \w+>|\bptr\b|\b(?:i32|float|void)\b";
    let head = Regex::new(&format!(r"(?m)^de\w+ .*?({ty}) @__ockl_image_(\w+)_(\w+)\((.*)\)"))?;
    let types = Regex::new(ty)?;
    let spelled = |ty: &str| match ty.trim_matches(['<', '>']).split_once(" x ") {
        Some((lanes, element)) => format!("{element}{lanes}").replace("i32", "int"),
        None => ty.replace("i32", "int"),
    };
    let function = |found: regex::Captures| Function {
        operation: found[2].into(),
        shape: found[3].into(),
        result: spelled(&found[1]),
        parameters: types.find_iter(&found[4]).map(|ty| spelled(ty.as_str())).collect(),
    };
    let mut functions: Vec<_> = head.captures_iter(text).map(function).collect();
    functions.sort();
    Ok(functions)
}

/// The functions that `clforge_ockl.h` declares.
pub fn declared() -> Result<Vec<Function>, Failed> {
    let header = include_bytes!("../../../../catalog/include/clforge_ockl.h");
    let text = Clang::find()?.run(["-x", "cl", "-E", "-P", "-"], header)?.stdout;
    let declaration = Regex::new(r"(\w+) __ockl_image_(\w+)_(\w+)\(([^)]*)\)")?;
    let spelled = |parameter: &str| match parameter.split_whitespace().next() {
        Some("constant") | None => "ptr".into(),
        Some(ty) => ty.into(),
    };
    let function = |found: regex::Captures| Function {
        operation: found[2].into(),
        shape: found[3].into(),
        result: found[1].into(),
        parameters: found[4].split(',').map(spelled).collect(),
    };
    let mut functions: Vec<_> =
        declaration.captures_iter(str::from_utf8(&text)?).map(function).collect();
    functions.sort();
    Ok(functions)
}

/// Picks functions that cover each operation and each shape, or with `CLFORGE_DEEP` keeps them all.
pub fn sample(functions: Vec<Function>) -> Vec<Function> {
    let mut seen = std::collections::HashSet::new();
    let is_new = |function: &Function| {
        let is_query = function.is_query();
        let shape = format!("{} {is_query} {}", function.shape, function.takes_a_sampler());
        seen.insert(function.operation.clone()) | seen.insert(shape) | is_deep()
    };
    functions.into_iter().filter(is_new).collect()
}

/// A program with a kernel for each function. With `observes`, a kernel tells the model where to record instructions.
pub fn program(functions: &[Function], observes: bool) -> Result<SpirModule, Failed> {
    let mut text = String::from("#include <clforge_ockl.h>\n");
    text += match observes {
        true => "void observe(global uint4 *) __asm__(\"llvm.amdgcn.observe\");\n",
        false => "#define observe(place)\n",
    };
    functions.iter().try_for_each(|function| writeln!(text, "{}", function.kernel()))?;
    Ok(Source::new("ockl.cl", text).to_spir(&["-cl-std=CL3.0".into()])?.module)
}

impl Function {
    pub fn name(&self) -> String {
        format!("{}_{}", self.operation, self.shape)
    }

    pub fn takes_a_sampler(&self) -> bool {
        self.parameters.get(1).is_some_and(|ty| ty == "ptr")
    }

    pub fn is_query(&self) -> bool {
        self.parameters.len() == 1
    }

    pub fn is_cube(&self) -> bool {
        self.shape.starts_with("CM")
    }

    pub fn layout(&self) -> Layout {
        let shape = match self.shape.as_str() {
            "1D" => Shape::D1,
            "1Da" => Shape::D1Array,
            "1Db" => Shape::D1Buffer,
            "2D" => Shape::D2,
            "2Dd" => Shape::D2Depth,
            "2Dad" => Shape::D2ArrayDepth,
            "3D" => Shape::D3,
            _ => Shape::D2Array,
        };
        let order = if shape.is_depth() { ChannelOrder::Depth } else { ChannelOrder::Rgba };
        let or_one = |has: bool, count| if has { count } else { 1 };
        Layout {
            width: 12,
            height: or_one(shape.dimensions() > 1, if self.is_cube() { 12 } else { 16 }),
            depth: or_one(shape.dimensions() > 2, 20),
            layers: or_one(shape.is_array(), if self.shape == "CM" { 6 } else { 18 }),
            levels: or_one(shape.has_levels(), 3),
            ..Layout::new(shape, PixelFormat { order, channel_type: ChannelType::Float })
        }
    }

    /// The kernel that calls this function. An image's address varies between runs, so the kernel clears it from the
    /// recorded descriptor with an exclusive or.
    fn kernel(&self) -> String {
        let argument = |(place, ty): (usize, &String)| match ty.as_str() {
            "ptr" => format!("clforge_descriptor({})", ["image", "sampler"][place]),
            "half4" => format!("convert_half4(reals[4 * i + {}])", place % 4),
            _ if ty.starts_with("int") => {
                format!("*(global {ty} *)&indices[4 * i + {}]", place % 4)
            }
            _ => format!("*(global {ty} *)&reals[4 * i + {}]", place % 4),
        };
        let arguments: Vec<_> = self.parameters.iter().enumerate().map(argument).collect();
        let call = format!("__ockl_image_{}({})", self.name(), arguments.join(", "));
        let statement = match self.result.as_str() {
            "void" => call,
            "half4" => format!("out[9] = as_uint4(convert_float4({call}))"),
            "float4" => format!("out[9] = as_uint4({call})"),
            _ => format!("out[9].x = as_uint({call})"),
        };
        format!(
            "kernel void {}(global uint4 *out, read_write {}_t image, sampler_t sampler, global int4 *indices, global float4 *reals) {{
               #pragma nounroll
               for (int i = 0; i < {CALLS}; i++, out += {WORDS} / 4) {{
                 observe(out);
                 {statement};
                 if (out[7].w) out[7].xy ^= vload2(0, clforge_descriptor(image));
               }}
             }}",
            self.name(),
            self.layout().shape.name()
        )
    }

    /// A launch whose indices are inside the image at every level. It reads back the recorded words and the pixels.
    pub fn launch(&self, sampler: Sampler) -> Launch {
        let (mut random, layout) = (ChaCha8Rng::seed_from_u64(1), self.layout());
        let indices = (0..16 * CALLS).flat_map(|_| random.random_range(0..3_i32).to_le_bytes());
        let indices = Argument::input(indices.collect());
        // Multiples of 1/64 are exact in the hardware's fixed-point coordinates.
        let mut reals = |count| {
            let real = |_| (random.random_range(-64..128) as f32 / 64.0).to_le_bytes();
            Vec::from_iter((0..count).flat_map(real))
        };
        let arguments = vec![
            Argument::Buffer { bytes: vec![0; 4 * WORDS * CALLS], alignment: 16, read_back: true },
            Argument::Image { layout, pixels: reals(layout.size() / 4), read_back: true },
            Argument::Sampler(sampler),
            indices,
            Argument::input(reals(16 * CALLS)),
        ];
        Launch::new(self.name(), NdRange::linear(1), arguments)
    }
}
