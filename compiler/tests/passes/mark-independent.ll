; RUN: x86-256 mark-independent

; Only the first loop is marked. In the second an access follows a store.
define void @safe.row(ptr %p, i1 %again) {
  br label %work_item
work_item:
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  br i1 %again, label %work_item, label %end, !llvm.loop !0
end:
  ret void
}
define void @unsafe.row(ptr %p, i1 %again) {
  br label %work_item
work_item:
  store i32 1, ptr %p
  %x = load i32, ptr %p
  br i1 %again, label %work_item, label %end, !llvm.loop !0
end:
  ret void
}
!0 = distinct !{!0, !{!"clforge.work_items", !1}}
!1 = distinct !{}
