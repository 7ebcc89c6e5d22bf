//! Builds the function that runs a whole work-group of a kernel with barriers: a loop over its vectors for each region.
//!
//! A value that is the same in the whole work-group stays in a register across a barrier. Any other is saved in the state
//! of its vector, which `support/region_loops.c` allocates.
//!
//! ```c
//! int k.lanes(..., vector *first, vector *end, void *exchange_slots) {
//!   for (v = first; v != end; v++) { the first region; }
//!   switch (the barriers that the vectors have reached) { case only the second: goto second; ... }
//! }
//! ```

use std::collections::{BTreeSet, HashMap};

use clforge_catalog::{Kernel, abi};
use clforge_ir::Opcode::{LLVMAdd, LLVMAnd, LLVMOr};
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{
    Builder, Function, Layout, Type, Value, add_function, parameter_attributes, parameters,
    signature,
};

use super::callee::Callees;
use super::cost::Vector;
use super::emit::{self, Lanes, Mask, Site, Values};
use super::flow::Flow;
use super::kind::Kind;
use super::prepare::item::Parameters;
use super::prepare::regions::{self, Region, Regions};
use super::shape::{Scope, Shape, Shapes};
use super::stop::Stop;
use super::{Vectorizer, choice};

// The offsets in `struct vector` of `support/region_loops.c`.
const LOCAL_ID: usize = 0;
const LINEAR_ID: usize = 24;
const LANES: usize = 32;
const RUNNING: usize = 40;
/// Where a vector's private memory starts in its state. The saved values follow that.
const PRIVATE_MEMORY: usize = abi::MAX_ALIGNMENT;
const CACHE_LINE: u64 = 64;
/// The most instructions in a region that gets a second loop, for a work-group whose vectors all have every lane. A longer
/// one spends little of its time on its mask.
const MAX_COPIED_REGION: usize = 60;
/// The most regions that get one.
const MAX_COPIES: usize = 32;

/// Where a value is kept across barriers.
enum Place<'c> {
    /// In two variables: the first is read throughout a region, and the second is written for the next.
    Shared([Value<'c>; 2]),
    /// In each vector's state, with this shape, and with the type and the offset of each part.
    State(Shape, Vec<(Type<'c>, usize)>),
}

/// The parameters of a region that stand for saved values, each with the number of its value.
fn received<'c>(region: &Region<'c>) -> impl Iterator<Item = (Value<'c>, usize)> {
    parameters(region.function).into_iter().rev().zip(region.saved.iter().copied().rev())
}

/// For each saved value, the regions that receive it.
fn readers(regions: &Regions) -> Vec<Vec<usize>> {
    let mut readers = vec![Vec::new(); regions.saved.len()];
    for (index, region) in regions.all.iter().enumerate() {
        region.saved.iter().for_each(|&number| readers[number].push(index));
    }
    readers
}

/// The shapes of each region, and of each saved value.
type Analysis<'a, 'c> = (Vec<Option<Shapes<'a, 'c>>>, Vec<Option<Shape>>);

/// Finds the shapes of all regions together. `ids` gives the shapes of a region's other parameters.
fn analyse<'a, 'c>(
    regions: &Regions<'c>,
    flows: &'a [Flow<'c>],
    layout: Layout<'a, 'c>,
    scope: impl Fn(Function<'c>) -> Scope<'c>,
    ids: impl Fn(Function<'c>) -> Vec<(Value<'c>, Shape)>,
) -> Result<Analysis<'a, 'c>, Stop> {
    let readers = readers(regions);
    let mut all = Vec::from_iter(flows.iter().map(|_| None));
    let (mut saved, mut stale) = (vec![None::<Shape>; regions.saved.len()], BTreeSet::from([0]));
    while let Some(index) = stale.pop_first() {
        let region = &regions.all[index];
        let given =
            received(region).filter_map(|(parameter, number)| Some((parameter, saved[number]?)));
        let shapes = Shapes::of(
            &flows[index],
            given.chain(ids(region.function)),
            layout,
            scope(region.function),
        )?;
        for exit in flows[index].all_of(Kind::Exit) {
            let next = regions::after_exit(exit);
            for (value, &number) in exit.arguments().into_iter().zip(&regions.all[next].saved) {
                let shape =
                    saved[number].map_or(shapes.get(value), |known| known.or(shapes.get(value)));
                if saved[number].replace(shape) != Some(shape) {
                    stale.extend(
                        readers[number].iter().filter(|&&it| it == index || all[it].is_some()),
                    );
                }
            }
            stale.extend((next != index && all[next].is_none()).then_some(next));
        }
        all[index] = Some(shapes);
    }
    Ok((all, saved))
}

/// Refuses a sub-group function at which some lanes may be missing, unless those have returned.
fn check_convergence(shapes: &Shapes) -> Result<(), Stop> {
    let flow = shapes.flow;
    for (block, frontier) in flow.blocks.iter().zip(&shapes.frontiers) {
        let call = block.instructions.iter().find(|&&each| *flow.kind(each) == Kind::ActiveLanes);
        if let Some(&call) =
            call.filter(|_| !frontier.iter().all(|&other| flow.only_returns(other)))
        {
            return Err(Stop::at(
                call,
                "a sub-group function may be reached by only some of its work-items",
            ));
        }
    }
    Ok(())
}

struct Group<'a, 'c> {
    v: &'a Vectorizer<'a, 'c>,
    kernel: &'a Kernel,
    regions: &'a Regions<'c>,
    lanes: Lanes<'a, 'c>,
    prologue: &'a Builder<'c>,
    /// The function's parameters: the kernel's arguments, the frame, the two ends of the states, and the exchange slots.
    parameters: Vec<Value<'c>>,
    places: Vec<Place<'c>>,
    state_size: u64,
    /// The variable with the lanes that are running in every vector, from the end of the first region on.
    in_every_vector: Value<'c>,
    /// The first block of each region.
    starts: Vec<Value<'c>>,
    /// The blocks that return `CLFORGE_DONE` and `CLFORGE_DIVERGED`.
    returns: [Value<'c>; 2],
}

/// Adds the function, and returns it with the size of a vector's state.
pub(super) fn add<'c>(
    v: &Vectorizer<'_, 'c>,
    item: Function<'c>,
    kernel: &Kernel,
    vector: Vector,
) -> Result<(Function<'c>, u64), Stop> {
    let (regions, layout) = (regions::split(v, item, kernel)?, Layout(v.module));
    let flows = regions.all.iter().map(|region| Flow::of(region.function, v.variants));
    let flows = flows.collect::<Result<Vec<_>, _>>()?;
    let (all_shapes, in_vector) = analyse(
        &regions,
        &flows,
        layout,
        |_| Scope::Vector(vector.width),
        |it| choice::ids(it, kernel, 0),
    )?;
    let whole_group = |function| Scope::Group { frame: Parameters::of(function, kernel).frame };
    let (_, in_group) = analyse(&regions, &flows, layout, whole_group, |function| {
        let own = Parameters::of(function, kernel);
        let varying = own.local_id.into_iter().chain([own.linear_id, own.private_memory]);
        varying.map(|parameter| (parameter, Shape::Varying)).collect()
    })?;
    let mut callees = Vec::new();
    for shapes in &all_shapes {
        shapes.iter().filter(|_| v.has_non_uniform_functions).try_for_each(check_convergence)?;
        callees.push(shapes.as_ref().map(|shapes| Callees::of(v, shapes, vector)).transpose()?);
    }

    let (count, mut types) = (kernel.parameters.len() + 1, signature(item).parameters());
    types.truncate(count);
    types.extend([types[count - 1]; 3]);
    let function = add_function(v.module, "", types[0].types().integer(32).function(&types));
    parameter_attributes(function, count).add("noalias");
    let (build, prologue) = super::start_function(function);
    let lanes = Lanes { build: &build, width: vector.width, packing: vector.packing };
    // Two values may share their place unless some barrier saves both. Each region reads all of its own first.
    let (start, readers) = (PRIVATE_MEMORY as u64 + regions.private_size, readers(&regions));
    let mut ends = vec![start; regions.all.len()];
    let mut place = |(number, &ty): (usize, &Type<'c>)| match in_vector[number] {
        Some(shape) if shape != Shape::Uniform || in_group[number] != Some(Shape::Uniform) => {
            let mut end = readers[number].iter().map(|&index| ends[index]).fold(start, u64::max);
            let part = |ty| {
                let offset = end.next_multiple_of(CACHE_LINE.min(layout.alignment(ty).into()));
                end = offset + layout.size(ty);
                (ty, offset as usize)
            };
            let parts = lanes.types_in_shape(ty, shape).into_iter().map(part).collect();
            readers[number].iter().for_each(|&index| ends[index] = end);
            Place::State(shape, parts)
        }
        _ => Place::Shared([(); 2].map(|()| prologue.variable(ty))),
    };
    let places = regions.saved.iter().enumerate().map(&mut place).collect();
    let state_size =
        ends.into_iter().fold(start, u64::max).next_multiple_of(abi::MAX_ALIGNMENT as u64);
    let starts = Vec::from_iter(regions.all.iter().map(|_| build.block()));
    build.jump(starts[0]);
    let returns = [abi::DONE, abi::DIVERGED].map(|status| {
        build.enter(build.block());
        build.ret(Some(build.integer(32, status.into()))).block()
    });

    let parameters = parameters(function);
    let group = Group {
        v,
        kernel,
        regions: &regions,
        lanes,
        prologue: &prologue,
        parameters,
        places,
        state_size,
        in_every_vector: prologue.variable(build.types().integer(64)),
        starts,
        returns,
    };
    for (index, (shapes, callees)) in all_shapes.iter().zip(&callees).enumerate() {
        build.enter(group.starts[index]);
        match shapes.as_ref().zip(callees.as_ref()) {
            Some((shapes, callees)) => group.region(index, shapes, callees),
            None => _ = build.unreachable(),
        }
    }
    Ok((function, state_size))
}

impl<'c> Group<'_, 'c> {
    /// Builds the loop of one region, and the branch to the next.
    fn region(&self, index: usize, shapes: &Shapes<'_, 'c>, callees: &Callees<'c>) {
        let (build, word) = (self.lanes.build, self.lanes.build.types().integer(64));
        // A bit for each successor that some vector has reached.
        let (reached, after) = (self.prologue.variable(word), build.block());
        build.store(word.zero(), reached);
        let is_short =
            shapes.flow.instructions().count() <= MAX_COPIED_REGION && shapes.flow.loops.is_empty();
        if is_short && (1..=MAX_COPIES).contains(&index) {
            let [full, other] = [(); 2].map(|()| build.block());
            let running = build.load(word, self.in_every_vector);
            build.branch(build.compare(LLVMIntEQ, running, self.lanes.bits(None)), full, other);
            build.enter(full);
            self.over_vectors(index, shapes, callees, reached, true);
            build.jump(after);
            build.enter(other);
        }
        self.over_vectors(index, shapes, callees, reached, false);
        build.jump(after);
        build.enter(after);
        self.go_on(&self.regions.all[index], build.load(word, reached));
    }

    /// Builds a loop that runs a region for each vector. With `is_full`, every lane of each is running.
    fn over_vectors(
        &self,
        index: usize,
        shapes: &Shapes<'_, 'c>,
        callees: &Callees<'c>,
        reached: Value<'c>,
        is_full: bool,
    ) {
        let (&Self { lanes, prologue, regions, .. }, build) = (self, self.lanes.build);
        let (region, word) = (&regions.all[index], build.types().integer(64));
        let (arguments, &[first, end, exchange_slots]) =
            self.parameters.split_last_chunk().expect("the function has these parameters");
        let sets_running = !region.successors.is_empty() && (index == 0 || region.may_return);
        if sets_running {
            build.store(word.ones(), self.in_every_vector);
        }

        let [header, body, latch, after] = [(); 4].map(|()| build.block());
        let before = build.jump(header).block();
        build.enter(header);
        let state = build.phi(first.ty());
        let field = |offset| build.load(word, build.offset(state, offset));
        let running = field(if index == 0 { LANES } else { RUNNING });
        match index == 0 || is_full {
            true => build.jump(body),
            false => build.branch(build.compare(LLVMIntEQ, running, word.zero()), latch, body),
        };
        build.enter(body);
        if sets_running && region.may_return {
            build.store(word.zero(), build.offset(state, RUNNING));
        }

        let own = Parameters::of(region.function, self.kernel);
        let linear_id = field(LINEAR_ID);
        let ids = (0..).zip(own.local_id).map(|(at, id)| (id, field(LOCAL_ID + 8 * at)));
        let others = [
            (own.linear_id, linear_id),
            (own.private_memory, build.offset(state, PRIVATE_MEMORY)),
            (own.exchange_slots, exchange_slots),
        ];
        let given = parameters(region.function).into_iter().zip(arguments.iter().copied());
        let mut parameters =
            HashMap::from_iter(given.chain(ids).chain(others).map(|(old, new)| (old, vec![new])));
        parameters.extend(received(region).map(|(old, number)| (old, self.restore(number, state))));
        let unchanged = HashMap::<_, _>::from_iter(received(region));

        let is_combination =
            |&it: &Value<'c>| matches!(shapes.flow.kind(it), Kind::Total(_) | Kind::Prefix(_));
        let combinations = shapes.flow.instructions().filter(is_combination);
        let carried =
            HashMap::<_, _>::from_iter(combinations.map(|it| (it, prologue.variable(it.ty()))));

        let host = |values: &Values<'_, 'c>, old: Value<'c>, mask: Mask<'c>| {
            let so_far = || build.load(word, reached);
            match shapes.flow.kind(old) {
                Kind::Exit => {
                    let next = regions::after_exit(old);
                    for (value, &number) in
                        old.arguments().into_iter().zip(&regions.all[next].saved)
                    {
                        self.save(
                            values,
                            value,
                            number,
                            state,
                            unchanged.get(&value) == Some(&number),
                        );
                    }
                    if sets_running {
                        build.store(lanes.bits(mask), build.offset(state, RUNNING));
                    }
                    let bit = 1 << region.successors.iter().position(|&it| it == next)?;
                    build.store(build.binary(LLVMOr, so_far(), word.constant(bit)), reached);
                    Some(Vec::new())
                }
                // The first work-item that has not returned makes the copies. Later vectors get 0, which none of their lanes has.
                Kind::Copier => {
                    let own = build.binary(LLVMAdd, linear_id, lanes.lowest(lanes.bits(mask)));
                    let is_first = build.compare(LLVMIntEQ, so_far(), word.zero());
                    Some(vec![build.resize(build.select(is_first, own, word.zero()), 32, false)])
                }
                kind @ (Kind::Total(combination) | Kind::Prefix(combination)) => {
                    let is_first = build.compare(LLVMIntEQ, so_far(), word.zero());
                    let earlier = build.load(old.ty(), carried[&old]);
                    let start = build.select(is_first, combination.identity(old.ty()), earlier);
                    let [result, total] = match kind {
                        Kind::Total(_) => {
                            [values.total(*combination, start, old.operand(0), mask); 2]
                        }
                        _ => values.prefix(*combination, start, old.operand(0), mask),
                    };
                    build.store(total, carried[&old]);
                    Some(vec![result])
                }
                _ => callees.build(values, old, mask),
            }
        };
        let mask = (!is_full).then(|| lanes.mask_of(running, self.v.unit));
        emit::build(
            shapes,
            Site {
                lanes,
                prologue,
                unit: self.v.unit,
                parameters,
                ids: &own.local_id,
                mask,
                host: &host,
            },
        );
        build.jump(latch);

        build.enter(latch);
        if sets_running {
            let so_far = build.load(word, self.in_every_vector);
            build.store(build.binary(LLVMAnd, so_far, field(RUNNING)), self.in_every_vector);
        }
        let next = build.offset(state, self.state_size as usize);
        state.add_edge(first, before);
        state.add_edge(next, latch);
        build.branch(build.compare(LLVMIntEQ, next, end), after, header);
        build.enter(after);
    }

    /// Builds the parts of a saved value.
    fn restore(&self, number: usize, state: Value<'c>) -> Vec<Value<'c>> {
        let build = self.lanes.build;
        match &self.places[number] {
            Place::Shared([current, _]) => vec![build.load(current.allocated_type(), *current)],
            Place::State(_, parts) => {
                let load = |&(ty, offset): &(Type<'c>, usize)| {
                    let load = build.load(ty, build.offset(state, offset));
                    load.aligned(load.alignment().min(CACHE_LINE as u32))
                };
                parts.iter().map(load).collect()
            }
        }
    }

    fn save(
        &self,
        values: &Values<'_, 'c>,
        value: Value<'c>,
        number: usize,
        state: Value<'c>,
        is_unchanged: bool,
    ) {
        let build = self.lanes.build;
        match &self.places[number] {
            Place::Shared([_, next]) => {
                _ = build.store(values.in_shape(value, Shape::Uniform)[0], *next)
            }
            Place::State(..) if is_unchanged => {}
            Place::State(shape, parts) => {
                for (part, &(_, offset)) in values.in_shape(value, *shape).into_iter().zip(parts) {
                    let store = build.store(part, build.offset(state, offset));
                    store.aligned(store.alignment().min(CACHE_LINE as u32));
                }
            }
        }
    }

    /// Builds the branch to the region at whose barrier all the work-items wait that have not returned.
    fn go_on(&self, region: &Region<'c>, reached: Value<'c>) {
        let build = self.lanes.build;
        let [done, diverged] = self.returns;
        let cases =
            Vec::from_iter((0..region.successors.len()).map(|index| (1 << index, build.block())));
        build.switch(reached, diverged, &[&cases[..], &[(0, done)]].concat());
        for (&(_, block), &next) in cases.iter().zip(&region.successors) {
            build.enter(block);
            for &number in &self.regions.all[next].saved {
                if let Place::Shared([current, next]) = self.places[number] {
                    build.store(build.load(next.allocated_type(), next), current);
                }
            }
            build.jump(self.starts[next]);
        }
    }
}
