# The changes that clang's IR for a CPU needs, whatever library it links. Run with `sed -E -f`.

# Gives kernels C's calling convention. AArch64's back end aborts on spir_kernel.
s/ spir_kernel / /

# Gives each thread its own `local` variables.
/^@.* internal .*global .* undef/s/= internal /&thread_local /

# With -ffinite-math-only, clang also marks the library's functions as free of NaN and infinity, and
# the back end then compares those wrongly. The kernel's own instructions keep their fast-math flags.
s/ "no-(nans|infs)-fp-math"="true"//g

# Inlines each function that may wait for other work-items. A runtime tells two calls of a sub-group
# function apart by their addresses, and a shared function would give them the same one.
/"clforge-out-of-line"/b
/^attributes .* convergent/{
  s/ (noinline|optnone|alwaysinline)//g
  s/ convergent/& alwaysinline/
}
