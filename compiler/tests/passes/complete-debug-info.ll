; RUN: x86-256 complete-debug-info
; SHOW: call | DISubprogram( | DILocation

define void @k() #0 !dbg !3 {
  ret void, !dbg !5
}

define void @loop() {
  call void @k()
  ret void
}

attributes #0 = { "clforge-debug" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !3)
