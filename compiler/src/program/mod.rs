//! From a spir64 module to an artifact.

mod cpu;
mod genisa;
mod gpu;
mod options;
mod parts;
mod spirv;
mod undefined;
mod vulkan;

use clforge_catalog::{Arch, Artifact, Catalog, Kernel};
use clforge_ir::{Machine, Vectorize, is_defined, name};
use clforge_kernel_lib::Unit;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::FileType;
use object::{Object, ObjectSymbol};

pub use options::{Emit, Inlining, Options};
pub use parts::compile_in_parts;
use undefined::{check_defined, refuse_undefined};

use crate::passes::{
    alignment, attributes, direct, division, float_state, linkage, math_intrinsics, modelled,
    print, relax, reproducible, shared, signature, stack, translated,
};
use crate::{Build, Error, Library, SpirModule};

/// Links a module against the library, gives each kernel its entry point, and generates code. LLVM can crash on
/// damaged input, so compile other people's modules in a worker process.
pub fn compile(spir: &SpirModule, library: &Library, options: &Options) -> Result<Artifact, Error> {
    let context = clforge_ir::context();
    let job = Job::new(&context, library, *options)?;
    let program = job.prepare(spir)?;
    let (module, kernels) = match options.target.arch {
        Arch::X86 | Arch::AArch64 | Arch::RiscV => {
            return job.emit_for_cpu(cpu::finish(&job, program, None)?);
        }
        Arch::Nvptx | Arch::Amdgcn => gpu::finish(&job, program)?,
        Arch::SpirV => return spirv::compile(&job, spir, program),
        Arch::Vulkan => return vulkan::compile(&job, spir, program),
        Arch::GenIsa => return genisa::compile(&job, spir, program),
    };
    Ok(Artifact { code: job.emit(&module)?, kernels })
}

/// Compiles for a GPU up to its code generator, and from there for the processor `options.isa`. `model` defines
/// `model_nvvm_x_y` for the intrinsic `llvm.nvvm.x.y`, and so on.
pub fn compile_for_model(
    spir: &SpirModule,
    library: &Library,
    options: &Options,
    model: &SpirModule,
) -> Result<Artifact, Error> {
    let context = clforge_ir::context();
    let job = Job::new(&context, library, Options { isa: options.target, ..*options })?;
    if options.target.arch == Arch::GenIsa {
        return genisa::compile_for_model(&job, spir, job.prepare(spir)?, options, model);
    }
    let (module, kernels) = gpu::finish(&job, job.prepare(spir)?)?;

    let host = Job::new(
        &context,
        &Library::Own,
        Options { emit: options.emit, ..Options::new(options.isa) },
    )?;
    modelled::adapt(&module, &host.machine, options.target, &kernels, model.parse(&context)?)?;
    let kernel_names = kernels.iter().map(|kernel| kernel.name.clone()).collect();
    let on_host = kernels.iter().map(|kernel| modelled::on_host(kernel, options.target)).collect();
    let (module, _) =
        cpu::finish(&host, Program { module, kernel_names, prints: false }, Some(on_host))?;
    Ok(Artifact { code: host.emit(&module)?, kernels })
}

/// What the steps of one compilation share.
struct Job<'a, 'c> {
    context: &'c Context,
    library: &'a Library,
    options: Options,
    machine: Machine,
    build: Build,
}

/// A module that is ready for the library.
struct Program<'c> {
    module: Module<'c>,
    kernel_names: Vec<String>,
    prints: bool,
}

type Finished<'c> = (Module<'c>, Vec<Kernel>);

impl<'a, 'c> Job<'a, 'c> {
    fn new(context: &'c Context, library: &'a Library, options: Options) -> Result<Self, Error> {
        if options.flush_subnormals && !float_state::can_flush(options.target.arch) {
            return Err(Error::Lacks {
                target: options.target.name,
                what: "a flushing mode".into(),
                reason: "only x86 and AArch64 CPUs have one".into(),
            });
        }
        let mut build = Build::new(options.target)?;
        build.isa = options.isa;
        build.lower = !matches!(library, Library::Portable);
        Ok(Self { context, library, options, machine: Machine::new(options.isa)?, build })
    }

    /// One builtin may stand in for another only by clforge's promises. In another library a native_ one has no
    /// bound, and a vector one may differ from the scalar one, or be missing.
    fn has_promises(&self) -> bool {
        !matches!(self.library, Library::File(file) if !(file.summary.own && file.summary.is_complete))
    }

    fn prepare(&self, spir: &SpirModule) -> Result<Program<'c>, Error> {
        // Only on genisa can an error, which should name its line, come after this.
        let is_genisa = self.options.target.arch == Arch::GenIsa;
        let parse = if is_genisa { SpirModule::parse_with_lines } else { SpirModule::parse };
        let module = parse(spir, self.context)?;
        // Until it is renumbered, a program would have pointers of 32 bits under AMD's data layout.
        let for_spir =
            (self.options.target.arch == Arch::Amdgcn).then(Machine::for_spir).transpose()?;
        let machine = for_spir.as_ref().unwrap_or(&self.machine);
        machine.adopt(&module);
        attributes::resolve(&module)?;
        translated::define(&module, machine)?;
        let kernel_names = signature::kernel_names(&module);
        linkage::keep_only(&module, machine, |symbol| {
            kernel_names.iter().any(|kernel| kernel == symbol)
        })?;
        linkage::set_apart(&module);
        // SPIR-V has instructions for the math, and its consumer lays out the variables.
        let most_alignment = match self.options.target.arch {
            Arch::X86 | Arch::AArch64 | Arch::RiscV => Some(alignment::FOR_CPU),
            Arch::Nvptx | Arch::Amdgcn => Some(alignment::FOR_GPU),
            Arch::SpirV | Arch::Vulkan | Arch::GenIsa => None,
        };
        if let Some(most) = most_alignment {
            alignment::raise_variables(&module, most);
            math_intrinsics::to_builtins(&module);
        }
        division::guard(&module)?;
        if spir.is_reproducible {
            reproducible::fix_arithmetic(&module)?;
            reproducible::fix_images(&module, self.options.target)?;
        }
        if self.has_promises() {
            relax::to_fast_tier(&module);
        }
        // SPIR-V has its own printf, and IGC takes that one.
        let has_own_printf = is_genisa || self.options.target.arch == Arch::SpirV;
        let prints = !has_own_printf && print::pack_arguments(&module, machine)?;
        Ok(Program { module, kernel_names, prints })
    }

    /// Links all that the program leaves to the library, and gives the builtins among that.
    fn link(&self, Program { module, prints, .. }: &Program) -> Result<Vec<String>, Error> {
        let declared = module.get_functions().filter(|&function| !is_defined(function)).map(name);
        let builtins: Vec<_> =
            declared.filter(|symbol| Catalog::get().by_spir_name(symbol).is_some()).collect();
        if !self.options.inlining.suits(self.options.target) {
            return Err(Error::Lacks {
                target: self.options.target.name,
                what: "direct inlining".into(),
                reason: "its calls cannot bypass the wrappers".into(),
            });
        }
        if self.options.inlining == Inlining::Direct {
            direct::link_calls(module, &self.machine, self.options.target, &builtins)?;
        }
        self.library.link(module, &self.build)?;
        let casts = Catalog::UNMANGLED.iter().any(|symbol| module.get_function(symbol).is_some());
        let libm = Unit::LIBM.map(|unit| (unit, linkage::needs_libm(module, self.options.isa)));
        for (unit, used) in
            [(Unit::HELPERS, true), (Unit::PRINT, *prints), (Unit::ADDRESSES, casts)]
                .into_iter()
                .chain(libm)
        {
            if used {
                clforge_ir::link_needed(module, &self.build.shard(unit)?)?;
            }
        }
        check_defined(module, self.options.target)?;
        Ok(builtins)
    }

    fn signatures(
        &self,
        Program { module, kernel_names, prints }: &Program,
    ) -> Result<Vec<Kernel>, Error> {
        let kernel = |name: &String| {
            Ok(Kernel { prints: *prints, ..signature::of(module, &self.machine, name)? })
        };
        kernel_names.iter().map(kernel).collect()
    }

    /// Generates code, and completes what the kernels say of their stack.
    fn emit_for_cpu(&self, (module, mut kernels): Finished) -> Result<Artifact, Error> {
        let code = match self.options.emit {
            Emit::Ir | Emit::Bitcode => self.emit(&module),
            _ => stack::measure(&module, &mut kernels, || self.emit(&module)),
        }?;
        Ok(Artifact { code, kernels })
    }

    fn emit(&self, module: &Module) -> Result<Vec<u8>, Error> {
        let Self { machine, options, .. } = self;
        if options.isa.arch == Arch::Amdgcn && matches!(options.emit, Emit::Assembly | Emit::Object)
        {
            // A wide vector needs a run of neighbouring registers, and the allocator gives up when it finds none.
            machine.run(module, "function(scalarizer<min-bits=32>,dce)", Vectorize::No)?;
        }
        Ok(match options.emit {
            Emit::Ir => module.print_to_string().to_bytes().to_vec(),
            Emit::Bitcode => clforge_ir::bitcode(module),
            Emit::Assembly => machine.emit(module, FileType::Assembly)?,
            Emit::Object if options.isa.arch == Arch::Nvptx => {
                machine.emit(module, FileType::Assembly)?
            }
            Emit::Object => {
                let code = machine.emit(module, FileType::Object)?;
                // The code generator makes calls of its own, for operations that the processor lacks.
                let object = object::File::parse(&*code)
                    .map_err(|error| clforge_ir::Error(error.to_string()))?;
                let undefined = object
                    .symbols()
                    .filter(ObjectSymbol::is_undefined)
                    .filter_map(|symbol| symbol.name().ok());
                refuse_undefined(
                    undefined
                        .filter(|symbol| !symbol.is_empty() && !symbol.starts_with(shared::PREFIX))
                        .map(Into::into),
                    options.target,
                )?;
                code
            }
        })
    }
}
