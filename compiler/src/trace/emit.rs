//! Builds the calls of `support.cl` and `checks.cl` in one kernel.

use clforge_ir::Opcode::{LLVMAlloca, LLVMOr};
use clforge_ir::Predicate::LLVMIntNE;
use clforge_ir::{Builder, Function, Machine, Module, Type, Value, instructions, parameters};

use super::control::{TRACE_ITEM_BITS, trace_item};
use super::objects::Objects;
use super::{BUFFERS, Mode, Site, Step, Variable};

/// The most words that the operands and the results of one step take: five vectors of sixteen lanes.
const STEP_WORDS: usize = 5 * 16;

/// What the kernels of a module share.
#[derive(Default)]
pub(super) struct Found {
    pub(super) sites: Vec<Site>,
    pub(super) variables: Vec<Variable>,
}

pub(super) struct Emitter<'a, 'c> {
    pub(super) module: &'a Module<'c>,
    pub(super) machine: &'a Machine,
    pub(super) kernel: Function<'c>,
    pub(super) build: Builder<'c>,
    pub(super) word: Type<'c>,
    /// Room for the words of one step.
    pub(super) words: Value<'c>,
    /// The block before the kernel's own, which has every variable of a fixed size.
    pub(super) start: Value<'c>,
    pub(super) objects: Objects<'c>,
    pub(super) found: &'a mut Found,
    /// In a sanitized kernel: its `trace_state`, and the work-item's `trace_item`.
    pub(super) state: Option<[Value<'c>; 2]>,
    /// A block that only returns.
    end: Value<'c>,
    control: Value<'c>,
    item: Value<'c>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    /// Puts a block before the kernel's, which measures the arguments and ends a work-item that is not selected.
    pub(super) fn begin(
        module: &'a Module<'c>,
        machine: &'a Machine,
        kernel: Function<'c>,
        mode: Mode,
        found: &'a mut Found,
    ) -> Self {
        let (parameters, first) = (parameters(kernel), instructions(kernel)[0]);
        let (build, body, buffers) =
            (Builder::before(first), first.block(), &parameters[parameters.len() - BUFFERS..]);
        let [start, end] = [(); 2].map(|()| build.block_before(body));
        build.enter(end);
        build.ret(None);
        build.enter(start);
        for variable in body
            .instructions()
            .into_iter()
            .filter(|each| each.is(&[LLVMAlloca]) && each.operand(0).is_constant())
        {
            build.take(variable);
        }
        let word = build.types().integer(64);
        let mut emitter = Self {
            words: build.variable(word.array(STEP_WORDS)),
            state: (mode == Mode::Sanitize)
                .then(|| [buffers[5], build.variable(word.array(size_of::<trace_item>() / 8))]),
            control: buffers[0],
            item: word.zero(),
            objects: Objects::default(),
            module,
            machine,
            kernel,
            build,
            word,
            start,
            found,
            end,
        };
        emitter.add_arguments();
        emitter.item = emitter.call("get_global_linear_id", &[]);
        if emitter.state.is_some() {
            emitter.add_shadows();
            emitter.call_for_item("start_item", &[emitter.build.address(buffers[6])]);
        }
        let addresses = buffers[1..5].iter().map(|&buffer| emitter.build.address(buffer));
        let operands = Vec::from_iter([emitter.item].into_iter().chain(addresses));
        emitter.build.branch(emitter.is_set(emitter.call("begin", &operands)), body, end);
        emitter
    }

    /// Moves the builder to a place before all of the kernel's own code.
    pub(super) fn move_to_start(&self) {
        self.start.terminator().inspect(|&branch| self.build.move_before(branch));
    }

    /// Ends the work-item before `instruction`, where the builder is, if `word` is 0.
    pub(super) fn return_unless(&self, word: Value<'c>, instruction: Value<'c>) {
        let goes_on = self.is_set(word);
        self.build.split_before(instruction);
        self.build.branch(goes_on, instruction.block(), self.end);
        self.build.move_before(instruction);
    }

    /// Extends an integer to a word with zeros.
    pub(super) fn unsigned(&self, value: Value<'c>) -> Value<'c> {
        self.build.resize(value, 64, false)
    }

    /// Extends an integer to a word with its sign.
    pub(super) fn signed(&self, value: Value<'c>) -> Value<'c> {
        self.build.resize(value, 64, true)
    }

    pub(super) fn number(&self, number: usize) -> Value<'c> {
        self.word.constant(number as u64)
    }

    pub(super) fn is_set(&self, word: Value<'c>) -> Value<'c> {
        self.build.compare(LLVMIntNE, word, self.word.zero())
    }

    /// Calls a function of the support with the control block and these operands.
    pub(super) fn call(&self, name: &str, operands: &[Value<'c>]) -> Value<'c> {
        let function = self
            .module
            .get_function(&format!("__clforge_trace_{name}"))
            .expect("the whole support has been linked");
        self.build.call_function(function, &[&[self.control], operands].concat())
    }

    /// Calls a function of the sanitizer with the control block, its state and these operands.
    pub(super) fn call_with_state(&self, name: &str, operands: &[Value<'c>]) -> Value<'c> {
        self.call(name, &[self.state.map(|[state, _]| state).as_slice(), operands].concat())
    }

    /// Calls a function of the sanitizer that also takes the work-item's state.
    pub(super) fn call_for_item(&self, name: &str, operands: &[Value<'c>]) -> Value<'c> {
        self.call(name, &[self.state.as_slice().as_flattened(), operands].concat())
    }

    /// Adds a site, and builds its mark.
    pub(super) fn mark(&mut self, site: Site) -> Value<'c> {
        let index = self.found.sites.len();
        self.found.sites.push(site);
        self.build.binary(LLVMOr, self.number(index << TRACE_ITEM_BITS), self.item)
    }

    /// Adds a site whose operands and results are not logged, and builds its mark.
    pub(super) fn mark_plain(&mut self, place: &str, step: Step) -> Value<'c> {
        self.mark_access(place, step, 0)
    }

    /// Adds such a site with the flags of `shadow.h`.
    pub(super) fn mark_access(&mut self, place: &str, step: Step, flags: u32) -> Value<'c> {
        let (place, constants) = (place.into(), Vec::new());
        self.mark(Site { place, step, constants, is_relaxed: false, words: [0; 2], flags })
    }

    /// Builds the index of the argument that is the image of a call, before that call.
    pub(super) fn image(&mut self, call: Value<'c>) -> Value<'c> {
        self.build.move_before(call);
        self.bounds(call, call.operand(0), self.build.address(call.operand(0)))[0]
    }
}
