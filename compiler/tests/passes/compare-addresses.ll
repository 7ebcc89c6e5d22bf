; RUN: spirv64 compare-addresses

define i1 @f(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  ret i1 %same
}
