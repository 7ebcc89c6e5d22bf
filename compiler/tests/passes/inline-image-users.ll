; RUN: genisa inline-image-users

declare i32 @__clforge_igc_get_image_width(ptr addrspace(1))
define void @asks(ptr addrspace(1) %image) noinline {
  call i32 @__clforge_igc_get_image_width(ptr addrspace(1) %image)
  ret void
}
