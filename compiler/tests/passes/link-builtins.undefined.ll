; RUN: x86-256 set-triple link-builtins

declare spir_func void @missing()
