; RUN: gfx1100 drop-wrapper-conventions

declare spir_func float @_Z3sinf(float)
