; RUN: x86-256 adapt-debug-info
; SHOW: alloca | store | #dbg | DISubprogram | Variable(

@k.t = internal addrspace(3) global i32 undef, !dbg !7

define spir_func void @__clang_ocl_kern_imp_k() #0 !dbg !3 {
  %i = alloca i32
    #dbg_declare(ptr %i, !5, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !9)
  store i32 1, ptr addrspace(3) @k.t, !dbg !9
  ret void
}

attributes #0 = { "clforge-debug" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug, globals: !{!7})
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "__clang_ocl_kern_imp_k", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, file: !1, line: 3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression(DW_OP_constu, 3, DW_OP_swap, DW_OP_xderef))
!8 = distinct !DIGlobalVariable(name: "t", scope: !3, file: !1, line: 2, type: !6, isLocal: true, isDefinition: true)
!9 = !DILocation(line: 4, scope: !3)
