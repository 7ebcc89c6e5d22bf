//! Entry points. Each becomes a kernel that calls its function, with the metadata that clang gives a kernel.

use clforge_catalog::Space;
use rspirv::spirv::{
    Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute as Attribute,
};

use super::emit::list;
use super::index::quoted;
use super::{Outcome, Reader, Ty, located};
use crate::spirv_words::Instruction;

impl Reader<'_> {
    pub(super) fn kernel(&mut self, entry: &Instruction) -> Outcome<()> {
        let text = self.kernel_text(entry).map_err(|cause| located(entry, &cause))?;
        self.out += &text;
        Ok(())
    }

    fn kernel_text(&self, entry: &Instruction) -> Outcome<String> {
        let (function, name) = (entry.words[1], entry.text(2));
        if entry.words[0] != ExecutionModel::Kernel as u32 || self.result_of(function)? != Ty::Void
        {
            return Err(format!("`{name}` is not a kernel that returns void"));
        }
        let parameters = self.parameters(function)?;
        let metadata =
            [self.argument_metadata(function)?, self.mode_metadata(function)?].concat().join(" ");
        let (subprogram, location) = self.lines.of_wrapper(function);
        Ok(format!(
            "define spir_kernel void @{}({}) convergent nounwind {metadata} {subprogram} {{\n  call {}{location}\n  ret void\n}}\n",
            quoted(&name),
            self.operand_list(function, &parameters)?,
            self.head(function, &parameters)?,
        ))
    }

    /// The address space, the access qualifier, the type and the type qualifiers of a parameter.
    fn describe(&self, id: u32) -> Outcome<(Space, &'static str, String, String)> {
        let has = |attribute| self.has_attribute(id, attribute);
        let name_of = |ty: u32| {
            let number = self.ty(ty).ok().and_then(|ty| ty.c_name(has(Attribute::Zext)));
            number
                .or_else(|| Some(self.index.name(ty)?.replace("struct.", "struct ")))
                .unwrap_or("void".into())
        };
        let (ty, plain) =
            (self.index.type_of(id)?, |name| (Space::Private, "none", name, String::new()));
        Ok(match self.ty(ty)? {
            Ty::Pointer(_) if has(Attribute::ByVal) => plain(name_of(self.index.pointee_of(id)?)),
            Ty::Pointer(Space::Private) => {
                return Err(format!("the parameter %{id} points to private memory"));
            }
            Ty::Pointer(space) => {
                let qualifiers = [
                    (
                        "restrict",
                        has(Attribute::NoAlias) || self.index.has(id, Decoration::Restrict),
                    ),
                    ("const", has(Attribute::NoWrite) || space == Space::Constant),
                    ("volatile", self.index.has(id, Decoration::Volatile)),
                ];
                let qualifiers =
                    Vec::from_iter(qualifiers.iter().filter(|it| it.1).map(|it| it.0)).join(" ");
                (
                    space,
                    "none",
                    self.index.pointee_of(id).map_or("void".into(), name_of) + "*",
                    qualifiers,
                )
            }
            Ty::Image(shape, access) => {
                (Space::Global, access.name(), format!("{}_t", shape.name()), String::new())
            }
            Ty::Sampler => plain("sampler_t".into()),
            Ty::Event => return Err(format!("the parameter %{id} is an event")),
            _ => plain(name_of(ty)),
        })
    }

    fn argument_metadata(&self, function: u32) -> Outcome<Vec<String>> {
        let ids = self.index.parameters(function);
        let all = ids.iter().map(|&id| self.describe(id)).collect::<Outcome<Vec<_>>>()?;
        let texts = |kind, texts: Vec<&str>| {
            format!(
                "!kernel_arg_{kind} !{{{}}}",
                list(texts.iter().map(|text| format!("!{}", quoted(text))))
            )
        };
        let names = ids.iter().map(|&id| self.index.name(id)).collect::<Option<_>>();
        let metadata = [
            format!(
                "!kernel_arg_addr_space !{{{}}}",
                list(all.iter().map(|it| format!("i32 {}", it.0 as u32)))
            ),
            texts("access_qual", all.iter().map(|it| it.1).collect()),
            texts("type", all.iter().map(|it| &it.2[..]).collect()),
            texts("base_type", all.iter().map(|it| &it.2[..]).collect()),
            texts("type_qual", all.iter().map(|it| &it.3[..]).collect()),
        ];
        Ok(metadata.into_iter().chain(names.map(|names| texts("name", names))).collect())
    }

    /// The metadata for a kernel's execution modes. One that would change its results is an error, and hints are dropped.
    fn mode_metadata(&self, function: u32) -> Outcome<Vec<String>> {
        use ExecutionMode::*;
        let mut metadata = Vec::new();
        for words in self.index.modes(function) {
            let (Some(mode), operands) = (ExecutionMode::from_u32(words[0]), &words[1..]) else {
                continue;
            };
            let kind = match (mode, operands) {
                (LocalSize | LocalSizeId, _) => "reqd_work_group_size",
                (LocalSizeHint | LocalSizeHintId, _) => "work_group_size_hint",
                (SubgroupSize, _) => "intel_reqd_sub_group_size",
                (VecTypeHint, &[hint]) => {
                    let element = match hint & 0xffff {
                        code @ 0..=3 => Ty::Integer(8 << code),
                        code => Ty::Float(16 << (code - 4).min(2)),
                    };
                    metadata.push(format!(
                        "!vec_type_hint !{{{} poison, i32 1}}",
                        element.by((hint >> 16).max(1))
                    ));
                    continue;
                }
                (
                    Initializer
                    | Finalizer
                    | SubgroupsPerWorkgroup
                    | SubgroupsPerWorkgroupId
                    | DenormFlushToZero
                    | RoundingModeRTZ
                    | RoundingModeRTPINTEL
                    | RoundingModeRTNINTEL
                    | FloatingPointModeALTINTEL,
                    _,
                ) => return Err(format!("the execution mode {mode:?} is not supported")),
                _ => continue,
            };
            let size = |&word: &u32| match mode {
                LocalSizeId | LocalSizeHintId => {
                    self.index.required_number(word).map(|size| format!("i32 {size}"))
                }
                _ => Ok(format!("i32 {word}")),
            };
            metadata.push(format!(
                "!{kind} !{{{}}}",
                list(operands.iter().map(size).collect::<Outcome<Vec<_>>>()?)
            ));
        }
        Ok(metadata)
    }
}
