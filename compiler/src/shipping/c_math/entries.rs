//! Writes the C that puts one builtin behind the library's scalar, vector and array functions.
//!
//! For each number of lanes there is a `body`, which is the builtin on the target that serves it, and a `by_array`, which
//! calls `__clforge_apply`. An exported function goes to the body if the CPU has that target's instructions. The body goes
//! on to `by_array` if flushing subnormal numbers may have changed its result.
//!
//! The variants for AVX2 and AVX-512 save that jump. They are the body itself, which then starts with the test.

use std::fmt::Write;

use clforge_catalog::c_math::{Function, Library, Variant};
use clforge_catalog::{Mangling, Width};

use super::signature::{self, arguments, list, parameters, scalable};

/// The builtins, with or without `pi`, that select by the quadrant of an argument. In x86's scalar code that is a branch which
/// is often mispredicted, so their scalar functions run the vector code on copies of the argument.
const SELECTING: [&str; 7] = ["acos", "asin", "atan", "atan2", "cos", "sin", "tan"];

/// The scalar function, or the variants of one width.
struct Form {
    width: Width,
    level: usize,
    /// Clang's option for the narrowest instruction set that has such vectors.
    option: Option<&'static str>,
    /// The variant that is the body, if one has the registers of the body's target.
    direct: Option<Variant>,
}

impl Form {
    fn all(library: &Library, function: &Function) -> Vec<Self> {
        let scalar =
            Self { width: Width::One, level: library.scalar_level, option: None, direct: None };
        let mut all = vec![scalar];
        let variants = library.variants(function);
        let is_direct =
            |it: &Variant| it.isa.option.is_some() && it.isa.bits == Some(it.isa.integer_bits);
        all.extend(variants.iter().map(|variant| Self {
            direct: variants.iter().copied().find(|it| it.width == variant.width && is_direct(it)),
            width: variant.width,
            level: variant.isa.level,
            option: variant.isa.option,
        }));
        all.dedup_by_key(|form| form.width);
        all
    }

    fn prototype(&self, function: &Function, stem: &str) -> String {
        let (lanes, result) = (self.width.lanes(), function.outputs[0]);
        let convention = if lanes > 1 { "VECTOR_CONVENTION" } else { "" };
        format!("{convention} {result}{lanes} {stem}{lanes}({})", parameters(function, lanes))
    }

    fn declarations(&self, function: &Function) -> String {
        let [body, by_array] = ["body", "by_array"].map(|stem| self.prototype(function, stem));
        let symbol = |it: Variant| it.symbol(&signature::symbol(function), function.inputs.len());
        let export =
            |it| format!("__asm__(\"{}\") __attribute__((visibility(\"protected\")))", symbol(it));
        format!("{body} {};\nHIDDEN {by_array};", self.direct.map_or("HIDDEN".into(), export))
    }
}

/// The width of an array loop. With two registers in flight, each hides the other's latencies. The baseline of x86 has too
/// few registers for that.
fn loop_width(library: &Library, function: &Function, level: usize) -> Width {
    let registers = if level < library.scalar_level { 1 } else { 2 };
    let lanes = registers * library.targets()[level].register_bits / function.real.bits();
    Width::of(lanes as usize).unwrap_or(Width::Sixteen)
}

fn declare_builtin(text: &mut String, function: &Function, width: Width) {
    let (lanes, symbol) = (width.lanes(), function.at(width).symbol(Mangling::Target));
    let (result, parameters) = (function.outputs[0], parameters(function, lanes));
    let _ = writeln!(text, "{result}{lanes} builtin{lanes}({parameters}) __asm__(\"{symbol}\");");
}

/// The C that is compiled for the target of one level: the array loop, and the bodies.
pub(super) fn for_level(library: &Library, function: &Function, level: usize) -> String {
    let mut text = String::from("#include \"support.h\"\n");
    write_loop(&mut text, function, level, loop_width(library, function, level));
    for form in Form::all(library, function).iter().filter(|form| form.level == level) {
        write_body(&mut text, function, form);
    }
    text
}

fn write_loop(text: &mut String, function: &Function, level: usize, width: Width) {
    declare_builtin(text, function, width);
    let (lanes, outputs) = (width.lanes(), function.outputs.len());
    let (mut head, mut loads, mut stores) = (String::new(), String::new(), String::new());
    for (index, ty) in function.outputs.iter().enumerate() {
        let _ = writeln!(head, "{ty} *out{index} = arrays[{index}]; {ty}{lanes} y{index}[1];");
        let _ = writeln!(stores, "COPY(out{index} + i, y{index}, {ty}{lanes});");
    }
    for (index, ty) in function.inputs.iter().enumerate() {
        let _ = writeln!(head, "const {ty} *in{index} = arrays[{}];", outputs + index);
        let _ =
            writeln!(loads, "{ty}{lanes} x{index}; COPY(&x{index}, in{index} + i, {ty}{lanes});");
    }
    let _ = writeln!(
        text,
        "HIDDEN void loop{level}(size_t count, void *const *arrays) {{
          {head}
          #pragma clang loop unroll(disable)
          for (size_t i = 0; i < count; i += {lanes}) {{ {loads} *y0 = builtin{lanes}({}); {stores} }}
        }}",
        arguments(function)
    );
}

/// The arguments and the result of which one is extreme whenever flushing matters. A test of an argument costs less, as it
/// does not wait for the computation.
fn watched(function: &Function) -> Vec<String> {
    let is_plain = function.inputs.len() == 1 && function.outputs == [function.real];
    let underflows = signature::UNDERFLOWING.contains(&function.overload.plain_name());
    let inputs = function
        .inputs
        .iter()
        .enumerate()
        .filter(|&(_, &ty)| ty == function.real && !(is_plain && underflows));
    let has_result = function.outputs[0] == function.real && (underflows || !is_plain);
    inputs.map(|(index, _)| format!("x{index}")).chain(has_result.then(|| "y".into())).collect()
}

fn write_body(text: &mut String, function: &Function, form: &Form) {
    let (lanes, real, result) = (form.width.lanes(), function.real, function.outputs[0]);
    let is_selecting = lanes == 1
        && form.level > 0
        && SELECTING.contains(&function.overload.name.trim_end_matches("pi"));
    let width = Width::of(16 / real.size()).filter(|_| is_selecting).unwrap_or(form.width);
    declare_builtin(text, function, width);
    let call = match is_selecting {
        true => format!(
            "builtin{width}({})[0]",
            list(&function.inputs, |index, ty| format!("({ty}{width})x{index}"))
        ),
        false => format!("builtin{lanes}({})", arguments(function)),
    };
    let watched = watched(function);
    let each = |test: &str, operator: &str| {
        Vec::from_iter(watched.iter().map(|name| format!("{test}({real}, {lanes}, {name})")))
            .join(operator)
    };
    // The empty assembly keeps the computation behind the test.
    let pins = String::from_iter((0..function.inputs.len()).map(|index| format!("PIN(x{index});")));
    let guard = form.direct.map_or(String::new(), |_| {
        format!(
            "if (!HAS_LEVEL({})) return by_array{lanes}({}); {pins}",
            form.level,
            arguments(function)
        )
    });
    let _ = writeln!(
        text,
        "{declarations}
        {body} {{
          {guard}
          {result}{lanes} y = {call};
          if (UNLIKELY(!ALL_MODERATE({real}, {marks})) && ({tests}) && is_flushing())
            return by_array{lanes}({arguments});
          return y;
        }}",
        declarations = form.declarations(function),
        body = form.prototype(function, "body"),
        arguments = arguments(function),
        marks = each("MARK_MODERATE", " & "),
        tests = each("IS_EXTREME", " | "),
    );
}

/// The C that is compiled with one of the library's options: what is exported for those instructions, and each `by_array`
/// whose vectors need them. Clang passes a vector in a register only if the whole file is compiled for that.
pub(super) fn exported(library: &Library, function: &Function, option: Option<&str>) -> String {
    let mut text =
        String::from("#include \"support.h\"\nextern HIDDEN const struct function function;\n");
    for form in Form::all(library, function) {
        let (lanes, result) = (form.width.lanes(), function.outputs[0]);
        let by_array = form.prototype(function, "by_array");
        let _ = writeln!(text, "{}", form.declarations(function));
        if form.option == option {
            let arrays = arrays(function, &["&y", "y1"], "&");
            let apply = format!("__clforge_apply(&function, {lanes}, {arrays})");
            let _ = writeln!(
                text,
                "__attribute__((noinline)) {by_array} {{ {result}{lanes} y; {apply}; return y; }}"
            );
        }
    }
    if option.is_none() {
        write_scalar_and_array(&mut text, library, function);
    }
    let direct = Vec::from_iter(
        Form::all(library, function).iter().filter_map(|form| Some(form.direct?.isa)),
    );
    let is_wanted = |it: &Variant| it.isa.option == option && !direct.contains(&it.isa);
    for variant in library.variants(function).into_iter().filter(is_wanted) {
        write_variant(&mut text, function, variant);
    }
    text
}

/// The last argument of `__clforge_apply`. `input` stands before the name of each argument.
fn arrays(function: &Function, outputs: &[&str], input: &str) -> String {
    let inputs = list(&function.inputs, |index, _| format!("(void *){input}x{index}"));
    format!("(void *[]){{{}, {inputs}}}", outputs[..function.outputs.len()].join(", "))
}

fn write_scalar_and_array(text: &mut String, library: &Library, function: &Function) {
    let levels = Vec::from_iter(0..library.targets().len());
    let types = [&function.outputs[..], &function.inputs].concat();
    let _ = writeln!(
        text,
        "HIDDEN loop {loops};
        const struct function function = {{{outputs}, {count}, {{{sizes}}}, {{{lanes}}}, {{{loops}}}}};
        {array} {{ __clforge_apply(&function, n, {arrays}); }}
        {scalar} {{ {sink} {call}; }}",
        loops = list(&levels, |_, level| format!("loop{level}")),
        outputs = function.outputs.len(),
        count = types.len(),
        sizes = list(&types, |_, ty| ty.size().to_string()),
        lanes = list(&levels, |_, level| loop_width(library, function, level).to_string()),
        array = signature::array(function),
        arrays = arrays(function, &["y0", "y1"], ""),
        scalar = signature::scalar(function, &signature::symbol(function)),
        sink = if function.stores_all() { "*y0 =" } else { "return" },
        call = choice(function, 1, library.scalar_level),
    );
}

/// The expression that calls the body if the CPU can run it.
fn choice(function: &Function, lanes: usize, level: usize) -> String {
    let arguments = arguments(function);
    format!("HAS_LEVEL({level}) ? body{lanes}({arguments}) : by_array{lanes}({arguments})")
}

fn write_variant(text: &mut String, function: &Function, variant: Variant) {
    let (lanes, real, inputs) = (variant.width.lanes(), function.real, &function.inputs);
    let head = signature::of_variant(function, variant, &signature::symbol(function));
    let call = choice(function, lanes, variant.isa.level);
    if variant.isa.bits.is_some() {
        let _ =
            writeln!(text, "{head} {{ {} return {call}; }}", signature::joined(variant, inputs));
        return;
    }
    // A scalable vector runs in parts of 128 bits, of which it has at most 16. No lane can trap, so the mask is ignored.
    let (mut stores, mut loads) = (String::new(), String::new());
    for (index, &ty) in inputs.iter().enumerate() {
        let _ = writeln!(
            stores,
            "{ty}{lanes} in{index}[16]; *({} *)in{index} = x{index}_0;",
            scalable(ty)
        );
        let _ = writeln!(loads, "{ty}{lanes} x{index} = in{index}[i];");
    }
    let _ = writeln!(
        text,
        "{head} {{
          {stores} {real}{lanes} out[16];
          for (int i = 0; i < __builtin_vectorelements(x0_0) / {lanes}; i++) {{ {loads} out[i] = {call}; }}
          return *({} *)out;
        }}",
        scalable(real),
    );
}
