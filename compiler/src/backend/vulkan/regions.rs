//! Divides memory into regions: the arrays of words that a shader has in place of one memory.
//!
//! An address is a region's tag in the upper word and an offset in the lower. Until pointers are gone, each comes from
//! a call that names its region. The pass gives each variable a region of its own:
//!
//! ```llvm
//! %a = alloca [8 x i32]   ; becomes, for the region with the tag N
//! %a = call ptr @__clforge_region.N(i64 <N << 32>)
//! ```

use clforge_catalog::vulkan::{FIRST_PRIVATE_TAG, LOCAL_TAG};
use clforge_ir::{
    Builder, Global, Layout, Module, Opcode, Types, Value, add_global, all_instructions,
    attributes, initializer, is_defined, replace_globals, value_of,
};

use super::lacks;
use super::resources::Resources;
use crate::Error;
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("assign-regions", |c| {
    let resources = assign(&c.module)?;
    c.notes.set(resources);
    Ok(())
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Region {
    Local,
    /// The launch's block.
    Block,
    PushConstants,
    /// The buffer that is the argument of this index.
    Buffer(u32),
    /// The image that is the argument of this index. Its words are its record in the launch's block.
    Image(u32),
    /// A constant of the program.
    Table(u32),
    Private(u32),
}

/// The tags of each kind of region that has a number.
const KIND: u32 = FIRST_PRIVATE_TAG / 4;
const PREFIX: &str = "__clforge_region.";

impl Region {
    pub(super) const fn tag(self) -> u32 {
        match self {
            Self::Local => LOCAL_TAG,
            Self::Block => LOCAL_TAG + 1,
            Self::PushConstants => LOCAL_TAG + 2,
            Self::Buffer(index) => KIND + index,
            Self::Image(index) => 2 * KIND + index,
            Self::Table(number) => 3 * KIND + number,
            Self::Private(number) => FIRST_PRIVATE_TAG + number,
        }
    }

    fn of_symbol(symbol: &str) -> Option<Self> {
        let tag: u32 = symbol.strip_prefix(PREFIX)?.parse().ok()?;
        let numbered = [Self::Buffer, Self::Image, Self::Table, Self::Private];
        let all = numbered.map(|kind| kind(tag % KIND)).into_iter();
        all.chain([Self::Local, Self::Block, Self::PushConstants])
            .find(|region| region.tag() == tag)
    }

    /// The region that an instruction names. Its operand is the address.
    pub(super) fn named_by(call: Value) -> Option<Self> {
        Self::of_symbol(&call.callee()?)
    }

    pub(super) const fn start(self) -> u64 {
        (self.tag() as u64) << 32
    }

    fn symbol(self) -> String {
        format!("{PREFIX}{}", self.tag())
    }

    /// Builds a pointer from an address that is in this region, or null.
    pub(super) fn pointer<'c>(self, build: &Builder<'c>, address: Value<'c>) -> Value<'c> {
        let call = build.call(&self.symbol(), build.types().pointer(0), &[address]);
        if let Some(function) = call.called_function() {
            ["memory", "nounwind", "willreturn"]
                .into_iter()
                .for_each(|name| attributes(function).add(name));
        }
        call
    }

    /// A variable that stands for the region while LLVM optimises, which tells it what no store can change.
    pub(super) fn variable<'c>(self, module: &Module<'c>) -> Value<'c> {
        let variable = module.get_global(&self.variable_name()).unwrap_or_else(|| {
            let variable =
                add_global(module, &self.variable_name(), Types::of(module).integer(8).array(0), 0);
            variable.set_constant(self != Self::Local);
            variable.set_alignment(if self == Self::PushConstants { 4 } else { 128 });
            variable
        });
        value_of(variable)
    }

    fn variable_name(self) -> String {
        self.symbol() + ".memory"
    }
}

/// Builds the address of the work-group's local memory.
pub(super) fn local_memory<'c>(module: &Module<'c>, build: &Builder<'c>) -> Value<'c> {
    // The frozen zero keeps it from being a constant for now.
    build.advance(Region::Local.variable(module), build.freeze(build.integer(64, 0)))
}

/// Gives each variable a region.
fn assign(module: &Module) -> Result<Resources, Error> {
    let (mut resources, layout) = (Resources::default(), Layout(module));
    let variables: Vec<_> = module.get_globals().collect();
    let regions = variables.iter().map(|&variable| region_of(layout, variable, &mut resources));
    let regions = regions.collect::<Result<Vec<_>, _>>()?;
    for function in module.get_functions().filter(|&f| is_defined(f)).collect::<Vec<_>>() {
        replace_globals(function, &variables, |build, index| {
            let start = regions[index].pointer(build, build.integer(64, regions[index].start()));
            // LLVM's own tables for switches have another address space.
            build.cast_pointer(start, value_of(variables[index]).ty())
        })?;
    }

    // These intrinsics take pointers, and say nothing that the results depend on.
    const HINTS: [&str; 4] = ["llvm.assume", "llvm.invariant.", "llvm.lifetime.", "llvm.prefetch"];
    for call in all_instructions(module) {
        if call.callee().is_some_and(|callee| HINTS.iter().any(|hint| callee.starts_with(hint))) {
            call.erase(None);
        }
    }
    for variable in all_instructions(module) {
        if variable.opcode() == Some(Opcode::LLVMAlloca) {
            let count = variable.operand(0).number().ok_or_else(|| {
                lacks("private array of variable length", "a shader has no stack")
            })?;
            let region = resources.add_private(count * layout.size(variable.allocated_type()))?;
            let build = Builder::before(variable);
            variable.erase(Some(region.pointer(&build, build.integer(64, region.start()))));
        }
    }
    Ok(resources)
}

fn region_of<'c>(
    layout: Layout<'_, 'c>,
    variable: Global<'c>,
    resources: &mut Resources,
) -> Result<Region, Error> {
    let symbol = variable.get_name().to_string_lossy();
    if let Some(region) = symbol.strip_suffix(".memory").and_then(Region::of_symbol) {
        return Ok(region);
    }
    let name = symbol.trim_end_matches(".cl");
    let contents = initializer(variable).filter(|_| variable.is_constant());
    let contents = contents.ok_or_else(|| {
        lacks(
            format!("program-scope variable such as {name}"),
            "a module has no memory that outlasts a launch",
        )
    })?;
    let mut bytes = vec![0; layout.size(contents.ty()).next_multiple_of(4).max(4) as usize];
    write(layout, contents, &mut bytes).ok_or_else(|| {
        lacks(
            format!("constant that holds an address, such as {name}"),
            "a shader's constants are numbers",
        )
    })?;
    Ok(resources
        .add_table(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()))
}

fn write<'c>(layout: Layout<'_, 'c>, constant: Value<'c>, bytes: &mut [u8]) -> Option<()> {
    let ty = constant.ty();
    if constant.is_zero_or_undefined() {
        return Some(());
    }
    if layout.part(ty, 0).is_none() {
        let size = layout.bits(ty).div_ceil(8) as usize;
        bytes[..size].copy_from_slice(constant.constant_bits()?.to_le_bytes().get(..size)?);
        return Some(());
    }
    (0..).map_while(|index| Some((index, layout.part(ty, index)?.1))).try_for_each(
        |(index, offset)| write(layout, constant.part(index)?, &mut bytes[offset as usize..]),
    )
}
