//! The functions of `cpp/shim.cpp`, which describes them.

use std::ffi::{c_char, c_void};

use inkwell::llvm_sys::prelude::*;

type TypeCallback = extern "C" fn(*mut c_void, LLVMTypeRef) -> LLVMTypeRef;
type CycleCallback = extern "C" fn(*mut c_void, u32, bool, *const LLVMValueRef, usize);

unsafe extern "C" {
    pub(super) fn clforge_ir_map_types(
        module: LLVMModuleRef,
        state: *mut c_void,
        map: TypeCallback,
    );
    pub(super) fn clforge_ir_change_parameters(
        function: LLVMValueRef,
        signature: LLVMTypeRef,
    ) -> LLVMValueRef;
    pub(super) fn clforge_ir_make_portable(module: LLVMModuleRef);
    pub(super) fn clforge_ir_adapt_debug_info(module: LLVMModuleRef, local_space: u32);
    pub(super) fn clforge_ir_keep_debuggable(module: LLVMModuleRef);
    pub(super) fn clforge_ir_complete_debug_info(module: LLVMModuleRef);
    pub(super) fn clforge_ir_cycles(
        function: LLVMValueRef,
        state: *mut c_void,
        report: CycleCallback,
    );
    pub(super) fn clforge_ir_evolution_new(function: LLVMValueRef) -> *mut c_void;
    pub(super) fn clforge_ir_evolution_free(analysis: *mut c_void);
    pub(super) fn clforge_ir_evolution_step(analysis: *mut c_void, access: LLVMValueRef) -> i64;
    pub(super) fn clforge_ir_evolution_distance(
        analysis: *mut c_void,
        from: LLVMValueRef,
        to: LLVMValueRef,
    ) -> i64;
    pub(super) fn clforge_ir_evolution_ends(
        analysis: *mut c_void,
        accesses: *mut LLVMValueRef,
        count: usize,
        ends: *mut LLVMValueRef,
    ) -> LLVMValueRef;
    pub(super) fn clforge_ir_inline(call: LLVMValueRef) -> bool;
    pub(super) fn clforge_ir_lower_atomic(atomic: LLVMValueRef);
    pub(super) fn clforge_ir_frame_size(
        diagnostic: LLVMDiagnosticInfoRef,
        bytes: *mut u64,
    ) -> LLVMValueRef;
    pub(super) fn clforge_ir_clear_fast_math_flags(value: LLVMValueRef);
    pub(super) fn clforge_ir_get_metadata(holder: LLVMValueRef, kind: u32) -> LLVMMetadataRef;
    pub(super) fn clforge_ir_set_metadata(holder: LLVMValueRef, kind: u32, node: LLVMMetadataRef);
    pub(super) fn clforge_ir_metadata_operand(node: LLVMMetadataRef, index: u32)
    -> LLVMMetadataRef;
    pub(super) fn clforge_ir_metadata_value(metadata: LLVMMetadataRef) -> LLVMValueRef;
    pub(super) fn clforge_ir_metadata_text(
        metadata: LLVMMetadataRef,
        length: *mut usize,
    ) -> *const c_char;
    pub(super) fn clforge_ir_distinct_node(
        context: LLVMContextRef,
        operands: *mut LLVMMetadataRef,
        count: usize,
    ) -> LLVMMetadataRef;
}
