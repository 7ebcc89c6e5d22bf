//! Lays private memory out by lane. Each variable becomes one that a whole vector shares.
//!
//! If all uses of a variable are in sight, the lanes are interleaved at the size of its usual access. An index that is the
//! same in all lanes then gives consecutive addresses. Otherwise each lane has the whole variable to itself.
//!
//! ```llvm
//! %a = alloca [5 x float]   ; with 8 lanes, becomes
//! %a = alloca [160 x i8]    ; and a[i] is at 32 i + 4 lane
//! ```

use std::collections::{BTreeMap, HashMap};

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Function, Kind, Layout, Metadata, Type, Value, instructions};

use crate::backend::cpu::vectorize::emit::Packing;
use crate::backend::cpu::vectorize::shape::{Shape, Shapes};
use crate::backend::cpu::vectorize::stop::Stop;
use crate::backend::cpu::vectorize::{kind, markers, pattern};

/// The most bytes of one lane that lie together in an interleaved variable.
const MAX_UNIT: u64 = 8;
/// The alignment of a new variable. It is that of a cache line.
const ALIGNMENT: u32 = 64;

pub(in super::super) fn variables(function: Function<'_>) -> Vec<Value<'_>> {
    instructions(function).into_iter().filter(|each| each.is(&[LLVMAlloca])).collect()
}

/// The bytes of a variable of fixed size, up to a multiple of its alignment.
pub(in super::super) fn size_of<'c>(variable: Value<'c>, layout: Layout<'_, 'c>) -> u64 {
    let bytes = layout
        .size(variable.allocated_type())
        .saturating_mul(variable.operand(0).number().unwrap_or(0));
    bytes.clamp(1, 1 << 40).next_multiple_of(variable.alignment().into())
}

/// Checks that a function's variables have fixed sizes, and returns their total.
pub(in super::super) fn measure<'c>(
    function: Function<'c>,
    layout: Layout<'_, 'c>,
) -> Result<u64, Stop> {
    let (variables, entry) = (variables(function), clforge_ir::blocks(function)[0]);
    match variables.iter().find(|it| it.block() != entry || it.operand(0).number().is_none()) {
        Some(&variable) => Err(Stop::at(variable, "it allocates private memory as it runs")),
        None => Ok(variables.into_iter().map(|variable| size_of(variable, layout)).sum()),
    }
}

pub(super) fn lay_out<'c>(function: Function<'c>, shapes: &Shapes<'_, 'c>, packing: Packing) {
    let order = HashMap::<_, _>::from_iter(shapes.flow.instructions().zip(0_usize..));
    let hints = shapes.flow.all_of(kind::Kind::Hint);
    let hints = Vec::from_iter(hints);
    let variables = variables(function);
    // The markers of lifetimes would name the old variables.
    hints.into_iter().for_each(|hint| hint.erase(None));
    for old in variables {
        let (build, size) = (Builder::before(old), size_of(old, shapes.layout));
        let uses = Uses::of(old, &order, shapes.layout).filter(|_| packing == Packing::ByComponent);
        let size = if uses.is_some() { size.next_multiple_of(MAX_UNIT) } else { size };
        let ty = build.types().integer(8).array(size as usize * shapes.width as usize);
        let new = build.variable(ty).aligned(old.alignment().max(ALIGNMENT));
        let lane = markers::lane(&build);
        match uses {
            Some(uses) => uses.interleave(old, new, lane, shapes),
            None => old.erase(Some(
                build.advance(new, build.binary(LLVMMul, lane, lane.ty().constant(size))),
            )),
        }
    }
}

/// All that is done with the address of a variable.
struct Uses<'c> {
    /// The pointers into it, but for the variable itself, in the order of the flow.
    pointers: Vec<Value<'c>>,
    accesses: Vec<Value<'c>>,
}

/// A constant offset, and the variable indices with the bytes that each counts.
type Terms<'c> = (i64, Vec<(Value<'c>, u64)>);

fn terms<'c>(address: Value<'c>, layout: Layout<'_, 'c>) -> Option<Terms<'c>> {
    let (mut ty, mut constant, mut indices) = (address.indexed_type(), 0, Vec::new());
    for (place, index) in address.operands().into_iter().enumerate().skip(1) {
        if place > 1 && ty.kind() == Kind::LLVMStructTypeKind {
            let offset;
            (ty, offset) = layout.part(ty, index.number()? as u32)?;
            constant += offset as i64;
            continue;
        }
        ty = if place > 1 { ty.member() } else { ty };
        indices.push((index, layout.size(ty)));
    }
    address.ty().lanes().is_none().then_some((constant, indices))
}

/// The number of low bits of an integer that are known to be 0.
fn trailing_zeros(value: Value, depth: usize) -> u32 {
    let of = |index| trailing_zeros(value.operand(index), depth - 1);
    match value.opcode().filter(|_| depth > 0) {
        Some(LLVMSExt | LLVMZExt | LLVMTrunc) => of(0),
        Some(LLVMAdd | LLVMSub | LLVMOr) => of(0).min(of(1)),
        Some(LLVMAnd) => of(0).max(of(1)),
        Some(LLVMMul) => of(0) + of(1),
        Some(LLVMShl) => of(0) + value.operand(1).number().map_or(0, |by| by.min(64) as u32),
        // A counter that starts at a constant, and steps by a constant.
        Some(LLVMPHI) => {
            let step = |each: Value| match each.operands()[..] {
                [own, step] if own == value && each.is(&[LLVMAdd]) => trailing_zeros(step, 0),
                _ => trailing_zeros(each, 0),
            };
            value.operands().into_iter().map(step).min().unwrap_or(0)
        }
        _ => value.number().map_or(0, u64::trailing_zeros),
    }
}

impl<'c> Uses<'c> {
    /// `None` if the address may be seen by anything but plain loads and stores, or is mixed with another.
    fn of(
        variable: Value<'c>,
        order: &HashMap<Value<'c>, usize>,
        layout: Layout<'_, 'c>,
    ) -> Option<Self> {
        let (mut pointers, mut accesses) = (BTreeMap::new(), BTreeMap::new());
        let (mut mixers, mut pending) = (Vec::new(), vec![variable]);
        while let Some(pointer) = pending.pop() {
            for user in pointer.users() {
                let place = *order.get(&user)?;
                match user.opcode()? {
                    LLVMLoad | LLVMStore
                        if user.operands().into_iter().rev().skip(1).all(|it| it != pointer) =>
                    {
                        pattern::element_size(user.accessed().1, layout)?;
                        kind::is_plain(user).then(|| accesses.insert(place, user))?;
                    }
                    LLVMGetElementPtr => {
                        terms(user, layout)?;
                        pending.extend(pointers.insert(place, user).is_none().then_some(user));
                    }
                    LLVMPHI | LLVMSelect => {
                        mixers.push(user);
                        pending.extend(pointers.insert(place, user).is_none().then_some(user));
                    }
                    LLVMICmp => mixers.push(user),
                    _ => return None,
                }
            }
        }
        let is_own = |it: &Value<'c>| {
            *it == variable || order.get(it).is_some_and(|place| pointers.contains_key(place))
        };
        let mut mixed =
            mixers.into_iter().flat_map(Value::operands).filter(|it| it.ty().is_pointer());
        let has_vectors_of_pointers = accesses
            .values()
            .map(|it| it.accessed().1)
            .any(|ty| ty.is_pointer() && ty.lanes().is_some());
        (mixed.all(|it| is_own(&it)) && !has_vectors_of_pointers).then(|| Self {
            pointers: pointers.into_values().collect(),
            accesses: accesses.into_values().collect(),
        })
    }

    /// For each pointer, a power of two of at most [`MAX_UNIT`] that divides its offset.
    fn multiples(&self, variable: Value<'c>, layout: Layout<'_, 'c>) -> HashMap<Value<'c>, u64> {
        let all = self.pointers.iter().chain([&variable]);
        let (mut multiples, mut has_changed) =
            (HashMap::from_iter(all.map(|&it| (it, MAX_UNIT))), true);
        while std::mem::take(&mut has_changed) {
            for &pointer in &self.pointers {
                let inherited =
                    pointer.operands().into_iter().filter_map(|it| multiples.get(&it).copied());
                let (constant, indices) = pointer
                    .is(&[LLVMGetElementPtr])
                    .then(|| terms(pointer, layout))
                    .flatten()
                    .unwrap_or_default();
                let zeros = indices
                    .into_iter()
                    .map(|(index, bytes)| trailing_zeros(index, 4) + bytes.trailing_zeros());
                let own = zeros
                    .chain([constant.trailing_zeros()])
                    .map(|zeros| 1 << zeros.min(MAX_UNIT.ilog2()));
                let multiple = inherited.chain(own).min().unwrap_or(1);
                has_changed |= multiples.insert(pointer, multiple) != Some(multiple);
            }
        }
        multiples
    }

    /// Builds the offset of each pointer within the variable, as an `i32`.
    fn offsets(
        &self,
        variable: Value<'c>,
        layout: Layout<'_, 'c>,
    ) -> HashMap<Value<'c>, Value<'c>> {
        let int = variable.ty().types().integer(32);
        let mut offsets = HashMap::from([(variable, int.zero())]);
        for &pointer in &self.pointers {
            let (build, of) = (Builder::before(pointer), |index| offsets[&pointer.operand(index)]);
            let offset = match pointer.opcode() {
                Some(LLVMPHI) => build.phi(int),
                Some(LLVMSelect) => build.select(pointer.operand(0), of(1), of(2)),
                _ => {
                    let (constant, indices) = terms(pointer, layout).unwrap_or_default();
                    let scaled = indices.into_iter().map(|(index, bytes)| {
                        build.binary(LLVMMul, build.resize(index, 32, true), int.constant(bytes))
                    });
                    scaled
                        .chain([int.constant(constant as u64)])
                        .fold(of(0), |sum, it| build.binary(LLVMAdd, sum, it))
                }
            };
            offsets.insert(pointer, offset);
        }
        for phi in self.pointers.iter().filter(|pointer| pointer.is(&[LLVMPHI])) {
            phi.incoming()
                .into_iter()
                .for_each(|(value, from)| offsets[phi].add_edge(offsets[&value], from));
        }
        offsets
    }

    /// Redirects the accesses from `old` to `new`. Only comparisons of addresses still use `old` afterwards.
    fn interleave(&self, old: Value<'c>, new: Value<'c>, lane: Value<'c>, shapes: &Shapes<'_, 'c>) {
        let layout = shapes.layout;
        let (multiples, offsets) = (self.multiples(old, layout), self.offsets(old, layout));
        let bytes = |ty: Type<'c>| u64::from(layout.bits(ty) / 8);
        // The size of the pieces that an access would best be made of.
        let natural = |access: Value<'c>| {
            let (pointer, ty) = access.accessed();
            let whole = Some(bytes(ty)).filter(|&size| size <= 4 && size.is_power_of_two());
            whole.unwrap_or(bytes(ty.element())).min(multiples[&pointer])
        };
        let count = |&unit: &u64| self.accesses.iter().filter(|&&it| natural(it) == unit).count();
        let unit = [1, 2, 4, MAX_UNIT].into_iter().max_by_key(count).unwrap_or(MAX_UNIT);

        for &access in &self.accesses {
            let (build, (pointer, ty)) = (Builder::before(access), access.accessed());
            let size = unit.min(multiples[&pointer]).min(1 << bytes(ty).trailing_zeros());
            let piece = if size == bytes(ty.element()) {
                ty.element()
            } else {
                build.types().integer(8 * size as u32)
            };
            let (count, int) = ((bytes(ty) / size) as u32, |number: u64| build.integer(32, number));
            let address = |index: u32| {
                let offset = build.binary(LLVMAdd, offsets[&pointer], int(u64::from(index) * size));
                let within = if size == unit {
                    int(0)
                } else {
                    build.binary(LLVMAnd, offset, int(unit - 1))
                };
                let row = build.binary(
                    LLVMMul,
                    build.binary(LLVMSub, offset, within),
                    int(shapes.width.into()),
                );
                let (row, column) = (
                    build.binary(LLVMAdd, row, within),
                    build.binary(LLVMMul, lane, lane.ty().constant(unit)),
                );
                match shapes.get(pointer) {
                    Shape::Uniform => {
                        build.advance(build.advance(new, build.resize(row, 64, true)), column)
                    }
                    _ => {
                        let sum = build.binary(LLVMAdd, row, build.resize(column, 32, true));
                        build.advance(new, build.resize(sum, 64, true))
                    }
                }
            };
            let finish = |new: Value<'c>| {
                if size == unit && shapes.is_uniform(pointer) {
                    new.set_metadata(
                        pattern::PRIVATE,
                        Metadata::node(layout.0, &[Metadata::string(layout.0, "")]),
                    );
                }
                new.aligned(size as u32)
            };
            let convert = |x: Value<'c>, to: Type<'c>| match (x.ty().is_pointer(), to.is_pointer())
            {
                (true, false) => build.cast(LLVMBitCast, build.address(x), to),
                (false, true) => {
                    build.cast(LLVMIntToPtr, build.cast(LLVMBitCast, x, lane.ty()), to)
                }
                _ => build.cast(LLVMBitCast, x, to),
            };
            if access.is(&[LLVMStore]) {
                let pieces = convert(access.operand(0), piece.vector(count));
                (0..count).for_each(|index| {
                    _ = finish(build.store(build.lane(pieces, index), address(index)))
                });
                access.erase(None);
            } else {
                let load = |all, index| {
                    build.with_lane(all, index, finish(build.load(piece, address(index))))
                };
                access
                    .erase(Some(convert((0..count).fold(piece.vector(count).poison(), load), ty)));
            }
        }
        old.erase(Some(new));
    }
}
