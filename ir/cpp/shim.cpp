// What clforge needs of LLVM and its C interface lacks. src/ffi/shim.rs declares these functions.

#include "llvm-c/Core.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

#include "debug.h"
#include "evolution.h"
#include "portable.h"
#include "retype.h"

using namespace llvm;

namespace {

using CycleCallback = void (*)(void *State, unsigned Depth, bool IsReducible,
                               const LLVMValueRef *Blocks, size_t Count);

void reportCycle(const Cycle &Each, void *State, CycleCallback Report) {
  SmallVector<LLVMValueRef> Blocks{wrap(static_cast<Value *>(Each.getHeader()))};
  for (Value *Block : Each.blocks())
    if (Block != Each.getHeader())
      Blocks.push_back(wrap(Block));
  Report(State, Each.getDepth(), Each.isReducible(), Blocks.data(), Blocks.size());
  for (const Cycle *Child : Each.children())
    reportCycle(*Child, State, Report);
}

} // namespace

extern "C" {

void clforge_ir_map_types(LLVMModuleRef M, void *State,
                          LLVMTypeRef (*Map)(void *State, LLVMTypeRef Old)) {
  auto MapLeaf = [&](Type *Old) { return unwrap(Map(State, wrap(Old))); };
  clforge::Retyper(*unwrap(M), MapLeaf).run();
}

LLVMValueRef clforge_ir_change_parameters(LLVMValueRef F, LLVMTypeRef Signature) {
  return wrap(clforge::changeParameters(*unwrap<Function>(F), unwrap<FunctionType>(Signature)));
}

void clforge_ir_make_portable(LLVMModuleRef M) { clforge::makePortable(*unwrap(M)); }

// Reports each cycle before those within it, with its header as the first block.
void clforge_ir_cycles(LLVMValueRef F, void *State, CycleCallback Report) {
  CycleInfo Cycles;
  Cycles.compute(*unwrap<Function>(F));
  for (const Cycle *Each : Cycles.toplevel_cycles())
    reportCycle(*Each, State, Report);
}

void *clforge_ir_evolution_new(LLVMValueRef F) {
  return new clforge::Evolution(*unwrap<Function>(F));
}

void clforge_ir_evolution_free(void *Analysis) {
  delete static_cast<clforge::Evolution *>(Analysis);
}

// Returns 0 if the step is not known.
int64_t clforge_ir_evolution_step(void *Analysis, LLVMValueRef Access) {
  return static_cast<clforge::Evolution *>(Analysis)
      ->step(*unwrap<Instruction>(Access))
      .value_or(0);
}

// Returns 0 if the distance is not known.
int64_t clforge_ir_evolution_distance(void *Analysis, LLVMValueRef From, LLVMValueRef To) {
  return static_cast<clforge::Evolution *>(Analysis)
      ->distance(*unwrap<Instruction>(From), *unwrap<Instruction>(To))
      .value_or(0);
}

LLVMValueRef clforge_ir_evolution_ends(void *Analysis, LLVMValueRef *Accesses, size_t Count,
                                       LLVMValueRef *Ends) {
  SmallVector<Value *> Found;
  Value *Wraps = static_cast<clforge::Evolution *>(Analysis)->expandEnds(
      ArrayRef(unwrap(Accesses), Count), Found);
  transform(Found, Ends, [](Value *End) { return wrap(End); });
  return wrap(Wraps);
}

void clforge_ir_adapt_debug_info(LLVMModuleRef M, unsigned LocalSpace) {
  clforge::adaptDebugInfo(*unwrap(M), LocalSpace);
}

void clforge_ir_keep_debuggable(LLVMModuleRef M) { clforge::keepDebuggable(*unwrap(M)); }

void clforge_ir_complete_debug_info(LLVMModuleRef M) { clforge::completeDebugInfo(*unwrap(M)); }

bool clforge_ir_inline(LLVMValueRef Call) {
  auto &Site = *unwrap<CallBase>(Call);
  InlineFunctionInfo Changes;
  return InlineFunction(Site, Changes).isSuccess();
}

void clforge_ir_lower_atomic(LLVMValueRef Atomic) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(unwrap(Atomic)))
    lowerAtomicRMWInst(Update);
  else
    lowerAtomicCmpXchgInst(unwrap<AtomicCmpXchgInst>(Atomic));
}

// Returns the function whose frame a diagnostic is about, or null for any other diagnostic.
LLVMValueRef clforge_ir_frame_size(LLVMDiagnosticInfoRef Diagnostic, uint64_t *Bytes) {
  const auto *Frame = dyn_cast<DiagnosticInfoStackSize>(unwrap(Diagnostic));
  if (!Frame)
    return nullptr;
  *Bytes = Frame->getStackSize();
  return wrap(&Frame->getFunction());
}

// LLVMSetFastMathFlags only adds flags.
void clforge_ir_clear_fast_math_flags(LLVMValueRef V) {
  auto *I = dyn_cast<Instruction>(unwrap(V));
  if (I && isa<FPMathOperator>(I))
    I->copyFastMathFlags(FastMathFlags());
}

// The C interface hands out metadata as values, which turns a node of one constant into that
// constant, and it cannot make distinct nodes.

LLVMMetadataRef clforge_ir_get_metadata(LLVMValueRef Holder, unsigned Kind) {
  if (const auto *I = dyn_cast<Instruction>(unwrap(Holder)))
    return wrap(I->getMetadata(Kind));
  const auto *Global = dyn_cast<GlobalObject>(unwrap(Holder));
  return wrap(Global ? Global->getMetadata(Kind) : nullptr);
}

void clforge_ir_set_metadata(LLVMValueRef Holder, unsigned Kind, LLVMMetadataRef Node) {
  auto *Attachment = dyn_cast_or_null<MDNode>(unwrap(Node));
  if (auto *I = dyn_cast<Instruction>(unwrap(Holder)))
    I->setMetadata(Kind, Attachment);
  else if (auto *Global = dyn_cast<GlobalObject>(unwrap(Holder)))
    Global->setMetadata(Kind, Attachment);
}

// Returns null past the last operand, and for metadata that is no node.
LLVMMetadataRef clforge_ir_metadata_operand(LLVMMetadataRef MD, unsigned Index) {
  const auto *Node = dyn_cast<MDNode>(unwrap(MD));
  return wrap(Node && Index < Node->getNumOperands() ? Node->getOperand(Index).get() : nullptr);
}

LLVMValueRef clforge_ir_metadata_value(LLVMMetadataRef MD) {
  const auto *Holder = dyn_cast<ValueAsMetadata>(unwrap(MD));
  return wrap(Holder ? Holder->getValue() : nullptr);
}

const char *clforge_ir_metadata_text(LLVMMetadataRef MD, size_t *Length) {
  const auto *Text = dyn_cast<MDString>(unwrap(MD));
  *Length = Text ? Text->getLength() : 0;
  return Text ? Text->getString().begin() : nullptr;
}

// A null first operand becomes the node itself, as a loop's ID needs.
LLVMMetadataRef clforge_ir_distinct_node(LLVMContextRef Context, LLVMMetadataRef *Operands,
                                         size_t Count) {
  MDNode *Node = MDNode::getDistinct(*unwrap(Context), ArrayRef(unwrap(Operands), Count));
  if (Count > 0 && !Operands[0])
    Node->replaceOperandWith(0, Node);
  return wrap(Node);
}
}
