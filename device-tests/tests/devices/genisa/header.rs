//! The builtins of clforge_igc.h, and a kernel that calls each.

use clforge_catalog::abi::KERNEL_HEADERS;
use clforge_toolchain::Clang;
use libtest_mimic::Failed;
use regex::Regex;

pub struct Builtin {
    /// The builtin's name, without `__builtin_IB_`.
    pub name: String,
    result: String,
    /// The types of the parameters.
    parameters: Vec<String>,
}

pub fn text() -> String {
    let (_, header) = KERNEL_HEADERS.iter().find(|(name, _)| *name == "clforge_igc.h").unwrap();
    format!("#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable\n{header}")
}

pub fn builtins() -> Result<Vec<Builtin>, Failed> {
    let options = "-x cl --target=spir64 -cl-std=CL2.0 -cl-no-stdinc -E -P -".split(' ');
    let text = String::from_utf8(Clang::find()?.run(options, text().as_bytes())?.stdout)?;
    let prototype = Regex::new(r"(\w[\w *]*?) ?__builtin_IB_(\w+)\(([^)]*)\)")?;
    let ty = |parameter: &str| {
        let ty = parameter.trim().trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        Some(ty.trim().to_owned()).filter(|ty| !ty.is_empty())
    };
    let builtin = |found: regex::Captures| Builtin {
        name: found[2].into(),
        result: found[1].into(),
        parameters: found[3].split(',').filter_map(ty).collect(),
    };
    Ok(prototype.captures_iter(&text).map(builtin).collect())
}

impl Builtin {
    /// The kernel `k_NAME`. Every lane of every argument can be told from the others: a scalar is a parameter of the
    /// kernel, and a vector is a constant.
    pub fn kernel(&self) -> String {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        let (mut before, mut after) = (String::new(), String::new());
        for (index, ty) in self.parameters.iter().enumerate() {
            let lanes = ty.trim_start_matches(char::is_alphabetic).parse::<usize>();
            arguments.push(match lanes {
                Ok(lanes) => {
                    let lanes = (1..=lanes).map(|lane| (10 * (index + 1) + lane).to_string());
                    format!("({ty})({})", lanes.collect::<Vec<_>>().join(", "))
                }
                _ if ty == "bool" && self.name != "WaveBallot" => {
                    (0b100_1101 >> index & 1).to_string()
                }
                _ if index == 3 && self.name.starts_with("memcpy") => "1".into(),
                _ if ty.starts_with("private") => {
                    before += &format!("uchar own{index}[99]; own{index}[out[1]] = 1;");
                    after += &format!("out[{index}] = own{index}[out[2]];");
                    format!("own{index}")
                }
                _ => {
                    parameters.push(format!(
                        ", {} p{index}",
                        ty.replace("generic", "global").replace("bool", "int")
                    ));
                    format!("p{index}")
                }
            });
        }
        let sink = match self.result.as_str() {
            "void" => String::new(),
            pointer if pointer.ends_with('*') => "*(global ulong *)out = (ulong)".into(),
            result => format!("*(global {result} *)out = "),
        };
        let (name, parameters, arguments) = (&self.name, parameters.concat(), arguments.join(", "));
        format!(
            "kernel void k_{name}(global uchar *out{parameters}) {{
               {before} {sink}__builtin_IB_{name}({arguments}); {after} }}\n"
        )
    }
}
