// There are no helpers: the compiler binds constant samplers, and the GPU converts halves itself.
