//! Gives a vector form to each function that a work-item still calls, such as a large one or a conversion of pixels.
//!
//! The vector form takes the parts of each argument, and then the mask as an `i64`. It returns the parts of the result in a
//! struct. There is one for each combination of the arguments' shapes.

use std::collections::HashMap;

use clforge_ir::{
    Builder, Function, Layout, Linkage, Value, add_function, attributes, name, parameters,
    signature,
};

use super::cost::Vector;
use super::emit::{self, Lanes, Mask, Packing, Site, Values};
use super::flow::Flow;
use super::kind::Kind;
use super::prepare::{self, item, private};
use super::shape::{Scope, Shape, Shapes};
use super::stop::Stop;
use super::{Vectorizer, budget};
use crate::backend::cpu::vector_code;

/// The most vector forms for one kernel, and so the deepest chain of them.
const MAX_FORMS: usize = 24;
/// The most bytes of private memory in one lane of a vector form.
const MAX_PRIVATE_MEMORY: u64 = 1 << 10;

/// What a vector form is made for: the callee, the shapes of its arguments, and the width.
pub(super) type Key<'c> = (Function<'c>, Vec<Shape>, u32);

/// The vector form of each call of a function, with the shapes in which it takes the arguments.
pub(super) struct Callees<'c>(HashMap<Value<'c>, (Function<'c>, Vec<Shape>)>);

impl<'c> Callees<'c> {
    /// Adds the vector forms that the calls of a function need. A call that cannot have one is left out.
    pub(super) fn of(
        v: &Vectorizer<'_, 'c>,
        shapes: &Shapes<'_, 'c>,
        vector: Vector,
    ) -> Result<Self, Stop> {
        let mut found = HashMap::new();
        for call in shapes.flow.all_of(Kind::Call).filter(|&call| !shapes.runs_once(call)) {
            let Some(callee) =
                call.called_function().filter(|_| vector.packing == Packing::ByComponent)
            else {
                continue;
            };
            let shape = |argument| match shapes.get(argument) {
                Shape::Likely(_) => Shape::Varying,
                shape => shape,
            };
            let key =
                (callee, Vec::from_iter(call.arguments().into_iter().map(shape)), vector.width);
            if !v.callees.borrow().contains_key(&key) && v.forms.get() < MAX_FORMS {
                v.forms.update(|count| count + 1);
                // A call within the callee itself then runs lane by lane.
                v.callees.borrow_mut().insert(key.clone(), None);
                match add(v, &key, vector) {
                    Ok(form) => _ = v.callees.borrow_mut().insert(key.clone(), Some(form)),
                    Err(Stop::Scalar { .. }) => {}
                    Err(failure) => return Err(failure),
                }
            }
            let form = v.callees.borrow().get(&key).copied().flatten();
            found.extend(form.map(|form| (call, (form, key.1))));
        }
        Ok(Self(found))
    }

    /// Builds what is the same in every function, of all that [`emit::Host`] is asked for.
    pub(super) fn build(
        &self,
        values: &Values<'_, 'c>,
        old: Value<'c>,
        mask: Mask<'c>,
    ) -> Option<Vec<Value<'c>>> {
        let Lanes { build, .. } = values.lanes;
        if old.callee()? == crate::backend::cpu::barriers::COPIER {
            return Some(vec![old.ty().zero()]);
        }
        let (form, shapes) = self.0.get(&old)?;
        let parts = old
            .arguments()
            .into_iter()
            .zip(shapes)
            .flat_map(|(it, &shape)| values.in_shape(it, shape));
        let arguments = Vec::from_iter(parts.chain([values.lanes.bits(mask)]));
        let result = build.call_function(*form, &arguments);
        Some(
            (0..result.ty().fields().len() as u32)
                .map(|index| build.field(result, index))
                .collect(),
        )
    }
}

fn add<'c>(
    v: &Vectorizer<'_, 'c>,
    (callee, shapes, width): &Key<'c>,
    vector: Vector,
) -> Result<Function<'c>, Stop> {
    let (item, layout) = (item::of_callee(v, *callee)?, Layout(v.module));
    prepare::simplify(v, item)?;
    if private::measure(item, layout)? > MAX_PRIVATE_MEMORY {
        return Err(Stop::because("its private memory is too large"));
    }
    let given = Vec::from_iter(parameters(item).into_iter().zip(shapes.iter().copied()));
    prepare::pack(v, item, vector.packing)?;
    prepare::arrange_memory(v, item, &given, (*width, vector.packing))?;
    let flow = Flow::of(item, v.variants)?;
    let shapes = Shapes::of(&flow, given.iter().copied(), layout, Scope::Vector(*width))?;
    let callees = Callees::of(v, &shapes, vector)?;

    let (scalar, result) =
        (Builder::before(clforge_ir::instructions(item)[0]), signature(*callee).result());
    let lanes = Lanes { build: &scalar, width: *width, packing: vector.packing };
    let types =
        Vec::from_iter(given.iter().map(|&(it, shape)| lanes.types_in_shape(it.ty(), shape)));
    let (results, word) = (lanes.types(result), scalar.types().integer(64));
    let ty = scalar.types().structure(&results).function(&[types.concat(), vec![word]].concat());
    let form = add_function(v.module, &format!("{}.lanes", name(*callee)), ty);
    form.set_linkage(Linkage::Internal);
    attributes(form).add("noinline");
    attributes(form).add("nounwind");
    vector_code::mark(form);

    let (build, prologue) = super::start_function(form);
    let (lanes, mut received) = (Lanes { build: &build, ..lanes }, parameters(form).into_iter());
    let parameters = given
        .iter()
        .zip(types)
        .map(|(&(it, _), types)| (it, received.by_ref().take(types.len()).collect()));
    let parameters = parameters.collect();
    let homes = Vec::from_iter(results.iter().map(|&ty| prologue.variable(ty)));
    let load_all =
        || Vec::from_iter(homes.iter().map(|&home| build.load(home.allocated_type(), home)));
    let host = |values: &Values<'_, 'c>, old: Value<'c>, mask: Mask<'c>| {
        if *flow.kind(old) != Kind::Exit {
            return callees.build(values, old, mask);
        }
        let new = values.in_shape(old.operand(0), Shape::Varying);
        let parts = mask.map(|mask| lanes.blend(mask, result, [&new, &load_all()])).unwrap_or(new);
        parts.into_iter().zip(&homes).for_each(|(part, &home)| _ = build.store(part, home));
        Some(Vec::new())
    };
    let mask = received.next().map(|bits| lanes.mask_of(bits, v.unit));
    emit::build(
        &shapes,
        Site { lanes, prologue: &prologue, unit: v.unit, parameters, ids: &[], mask, host: &host },
    );
    let fields = (0..).zip(load_all());
    build.ret(Some(
        fields.fold(ty.result().poison(), |all, (index, part)| build.with_field(all, index, part)),
    ));
    budget::promote_and_check(form)?;
    Ok(form)
}
