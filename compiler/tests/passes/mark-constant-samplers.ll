; RUN: genisa mark-constant-samplers

declare spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32)
