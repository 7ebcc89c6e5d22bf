//! Defines the variables and bindings behind the regions, and the functions that reach one word of them.
//!
//! Each function takes a tag, an index and two operands, and gives a word. They stay out of line, so that LLVM never
//! sees two resources meet in one pointer. A driver inlines them.
//!
//! For example, a declaration of `@__clforge_access.0` for a load from a buffer gets a body that finds the buffer's
//! binding, and loads the word at the index.

use std::collections::BTreeMap;
use std::fmt::Write;

use clforge_catalog::vulkan::{
    ARGUMENT_SET, COUNTER_SET, LAUNCH_SET, PUSH_CONSTANT_BYTES, record_offset,
};
use clforge_ir::Module;

use super::columns::Column;
use super::lacks;
use super::regions::Region;
use super::tables::Table;
use crate::Error;
use crate::pipeline::Pass;

pub(super) const PASS: Pass =
    Pass::new("define-resources", |c| c.notes.get::<Resources>().define(&c.module));

/// Far more than a driver keeps in registers, and less than what makes it fail.
const MOST_PRIVATE_BYTES: u64 = 1 << 16;

const PARAMETERS: &str = "i32 %tag, i32 %index, i32 %a, i32 %b";
const WORDS: &str = "target(\"spirv.VulkanBuffer\", [0 x i32], 12, 1)";
const COUNTER: &str = "target(\"spirv.VulkanBuffer\", i32, 12, 1)";
/// A storage texel buffer in the format `R8ui`.
const TEXELS: &str = "target(\"spirv.Image\", i32, 5, 2, 0, 0, 2, 39)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operation {
    /// Loads a word. In a large table, that is known to be in the column.
    Load(Column),
    Store,
    /// Replaces the bits in the first operand by those of the second.
    Merge,
    /// The `atomicrmw` of this name.
    Atomic(&'static str),
    CompareExchange,
    LoadTexel,
    StoreTexel,
    Increment,
    Decrement,
}

impl Operation {
    pub(super) fn suits(self, region: Region) -> bool {
        let is_shared = matches!(region, Region::Local | Region::Buffer(_));
        match self {
            Self::Load(_) => true,
            Self::Store | Self::Merge => is_shared || matches!(region, Region::Private(_)),
            Self::Atomic(_) | Self::CompareExchange => is_shared,
            Self::LoadTexel | Self::StoreTexel => matches!(region, Region::Image(_)),
            Self::Increment | Self::Decrement => {
                matches!(region, Region::Block | Region::Buffer(_))
            }
        }
    }
}

/// The regions and the operations that a module uses.
#[derive(Clone, Default)]
pub(super) struct Resources {
    tables: Vec<Table>,
    /// The size of each private variable, in words.
    private_sizes: Vec<u64>,
    functions: BTreeMap<(Operation, Vec<Region>), String>,
}

impl Resources {
    pub(super) fn add_table(&mut self, words: Vec<u32>) -> Region {
        self.tables.push(Table::new(words));
        Region::Table(self.tables.len() as u32 - 1)
    }

    pub(super) fn is_large_table(&self, region: Region) -> bool {
        matches!(region, Region::Table(number) if self.tables[number as usize].is_large())
    }

    pub(super) fn add_private(&mut self, bytes: u64) -> Result<Region, Error> {
        if bytes > MOST_PRIVATE_BYTES {
            let what = format!("private variable of {bytes} bytes");
            return Err(lacks(what, "a shader has no stack, and clforge allows one 64 KiB"));
        }
        self.private_sizes.push(bytes.div_ceil(4).max(1));
        Ok(Region::Private(self.private_sizes.len() as u32 - 1))
    }

    /// The name of the function that does it in whichever of the regions has the tag. Ask once for each access.
    pub(super) fn function(&mut self, operation: Operation, regions: Vec<Region>) -> String {
        if let (Operation::Load(column), &[Region::Table(number)]) = (operation, &regions[..]) {
            self.tables[number as usize].count_load(column);
        }
        if regions.len() > 1 {
            for &region in &regions {
                self.function(operation, vec![region]);
            }
        }
        let next = format!("__clforge_access.{}", self.functions.len());
        self.functions.entry((operation, regions)).or_insert(next).clone()
    }

    fn define(&self, module: &Module) -> Result<(), Error> {
        let mut text = include_str!("resources.ll").to_owned();
        let mut variables = BTreeMap::new();
        for ((operation, regions), name) in &self.functions {
            let body = match (*operation, &regions[..]) {
                (Operation::Load(column), &[Region::Table(number)])
                    if self.tables[number as usize].is_code() =>
                {
                    self.tables[number as usize].select(column)
                }
                (_, &[region]) => {
                    variables.extend(self.variable(region));
                    self.body(*operation, region)
                }
                _ => self.choice(*operation, regions),
            };
            let _ = writeln!(text, "define i32 @{name}({PARAMETERS}) {{\n{body}\n}}");
        }
        text.extend(variables.iter().map(|(name, definition)| format!("@{name} = {definition}\n")));
        let resources = clforge_ir::parse_text(module.get_context(), text.as_bytes())?;
        clforge_ir::copy_target(module, &resources);
        Ok(clforge_ir::link(module, resources)?)
    }

    /// The address space and the words of a region that is a variable of the module.
    fn array(&self, region: Region) -> Option<(u32, u64)> {
        match region {
            // The host sets its true length.
            Region::Local => Some((3, MOST_PRIVATE_BYTES)),
            Region::Table(number) => Some((10, self.tables[number as usize].words.len() as u64)),
            Region::Private(number) => Some((10, self.private_sizes[number as usize])),
            _ => None,
        }
    }

    /// The name and the definition of that variable, or of a resource's name.
    fn variable(&self, region: Region) -> Option<(String, String)> {
        let name = format!("region.{}", region.tag());
        let definition = match (region, self.array(region)) {
            (Region::Buffer(index) | Region::Image(index), _) => {
                let kind = if region == Region::Buffer(index) { "buffer" } else { "image" };
                let text = format!("{kind}{index}");
                format!("private constant [{} x i8] c\"{text}\\00\"", text.len() + 1)
            }
            (Region::Table(number), Some((space, words))) => {
                let contents =
                    self.tables[number as usize].words.iter().map(|word| format!("i32 {word}"));
                let contents = contents.collect::<Vec<_>>().join(", ");
                format!("internal addrspace({space}) global [{words} x i32] [{contents}]")
            }
            (_, array) => {
                let (space, words) = array?;
                format!("internal addrspace({space}) global [{words} x i32] undef")
            }
        };
        Some((name, definition))
    }

    /// Defines `%p` as the address of the word, and gives that and its type.
    fn locate(&self, region: Region) -> (String, String) {
        if let Some((space, words)) = self.array(region) {
            let (ty, tag) = (format!("ptr addrspace({space})"), region.tag());
            return (
                format!(
                    "%p = getelementptr [{words} x i32], {ty} @region.{tag}, i32 0, i32 %index"
                ),
                ty,
            );
        }
        let (handle, skipped) = match region {
            Region::PushConstants => {
                let (ty, words) = ("ptr addrspace(13)", PUSH_CONSTANT_BYTES / 4);
                let text = format!(
                    "%p = getelementptr <{{ [{words} x i32] }}>, {ty} @values, i32 0, i32 0, i32 %index"
                );
                return (text, ty.into());
            }
            Region::Image(index) => (handle(Region::Block), record_offset(index as usize) / 4),
            _ => (handle(region), 0),
        };
        let text = format!(
            "{handle}
             %at = add i32 %index, {skipped}
             %p = call ptr addrspace(11) @llvm.spv.resource.getpointer({WORDS} %handle, i32 %at)"
        );
        (text, "ptr addrspace(11)".into())
    }

    fn body(&self, operation: Operation, region: Region) -> String {
        let (locate, ty) = self.locate(region);
        let scope = if region == Region::Local { "workgroup" } else { "device" };
        let order = format!("syncscope(\"{scope}\") monotonic");
        match operation {
            Operation::Load(_) => format!("{locate}\n%old = load i32, {ty} %p\nret i32 %old"),
            Operation::Store => format!("{locate}\nstore i32 %a, {ty} %p\nret i32 0"),
            Operation::Merge if matches!(region, Region::Private(_)) => format!(
                "{locate}
                 %old = load i32, {ty} %p
                 %others = xor i32 %a, -1
                 %kept = and i32 %old, %others
                 %new = or i32 %kept, %b
                 store i32 %new, {ty} %p
                 ret i32 0"
            ),
            // The other bytes of the word may be another work-item's.
            Operation::Merge => format!(
                "{locate}
                 %others = xor i32 %a, -1
                 atomicrmw and {ty} %p, i32 %others {order}
                 atomicrmw or {ty} %p, i32 %b {order}
                 ret i32 0"
            ),
            // SPIR-V's own subtraction is kept to stand for the next.
            Operation::Atomic("sub") => format!(
                "{locate}
                 %negated = sub i32 0, %a
                 %old = atomicrmw add {ty} %p, i32 %negated {order}
                 ret i32 %old"
            ),
            Operation::Atomic(name) => {
                format!("{locate}\n%old = atomicrmw {name} {ty} %p, i32 %a {order}\nret i32 %old")
            }
            Operation::CompareExchange => format!(
                "{locate}
                 %pair = cmpxchg {ty} %p, i32 %a, i32 %b {order} monotonic
                 %old = extractvalue {{ i32, i1 }} %pair, 0
                 ret i32 %old"
            ),
            Operation::LoadTexel => format!(
                "{}
                 %texel = call i32 @llvm.spv.resource.load.typedbuffer({TEXELS} %handle, i32 %index)
                 ret i32 %texel",
                handle(region)
            ),
            Operation::StoreTexel => format!(
                "{}
                 %texel = insertelement <4 x i32> zeroinitializer, i32 %a, i32 0
                 call void @llvm.spv.resource.store.typedbuffer({TEXELS} %handle, i32 %index, <4 x i32> %texel)
                 ret i32 0",
                handle(region)
            ),
            Operation::Increment => count(region, 1),
            Operation::Decrement => count(region, -1),
        }
    }

    /// The body of a function that picks a region by its tag. The last region takes any other tag.
    fn choice(&self, operation: Operation, regions: &[Region]) -> String {
        let mut text = String::new();
        for (number, &region) in regions.iter().enumerate() {
            let function = &self.functions[&(operation, vec![region])];
            let call =
                format!("%y{number} = call i32 @{function}({PARAMETERS})\nret i32 %y{number}\n");
            text += &match number + 1 == regions.len() {
                true => call,
                false => format!(
                    "%is{number} = icmp eq i32 %tag, {}
                     br i1 %is{number}, label %yes{number}, label %no{number}
                     yes{number}:\n{call}no{number}:\n",
                    region.tag()
                ),
            };
        }
        text
    }
}

/// Defines `%handle`. The launch's set has only implicit bindings, which count up from 0.
fn handle(region: Region) -> String {
    let (ty, index) = match region {
        Region::Buffer(index) => (WORDS, index),
        Region::Image(index) => (TEXELS, index),
        _ => {
            return format!(
                "%handle = call {WORDS} @llvm.spv.resource.handlefromimplicitbinding(
                   i32 0, i32 {LAUNCH_SET}, i32 1, i32 0, ptr @launch.name)"
            );
        }
    };
    format!(
        "%handle = call {ty} @llvm.spv.resource.handlefrombinding(
           i32 {ARGUMENT_SET}, i32 {index}, i32 1, i32 0, ptr @region.{})",
        region.tag()
    )
}

fn count(region: Region, step: i8) -> String {
    let (intrinsic, binding, set) = match region {
        Region::Buffer(index) => ("counterhandlefrombinding", index, COUNTER_SET),
        _ => ("counterhandlefromimplicitbinding", 1, LAUNCH_SET),
    };
    format!(
        "{}
         %counter = call {COUNTER} @llvm.spv.resource.{intrinsic}({WORDS} %handle, i32 {binding}, i32 {set})
         %count = call i32 @llvm.spv.resource.updatecounter({COUNTER} %counter, i8 {step})
         ret i32 %count",
        handle(region)
    )
}
