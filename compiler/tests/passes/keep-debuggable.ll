; RUN: x86-256 keep-debuggable
; SHOW: alloca | store | #dbg | attributes

define void @k(ptr %frame) #0 !dbg !3 {
    #dbg_declare(ptr %frame, !6, !DIExpression(DW_OP_plus_uconst, 16), !5)
  ret void, !dbg !5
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
!6 = !DILocalVariable(name: "i", scope: !3, file: !1, line: 2, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
