// SPIR-V needs no helpers: it has constant samplers, and converts halves itself.
