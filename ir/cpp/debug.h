// Makes clang's debug information fit for a debugger on a CPU.
#pragma once

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace clforge {

// gdb stops at DW_OP_xderef, with which clang names an address space. A CPU has only one.
inline llvm::DIExpression *inOneSpace(const llvm::DIExpression *Location) {
  unsigned Space = 0;
  const llvm::DIExpression *Rest = llvm::DIExpression::extractAddressClass(Location, Space);
  return llvm::DIExpression::get(Location->getContext(),
                                 Rest ? Rest->getElements() : llvm::ArrayRef<uint64_t>());
}

inline void renameForDebuggers(llvm::Function *F, const llvm::Twine &Name) {
  constexpr unsigned NameOperand = 2;
  if (llvm::DISubprogram *Described = F ? F->getSubprogram() : nullptr) {
    Described->replaceOperandWith(NameOperand, llvm::MDString::get(F->getContext(), Name.str()));
    Described->replaceLinkageName(nullptr);
  }
}

// A local variable is about to lose its fixed address, so its function keeps a pointer to it.
inline void describeThroughPointer(llvm::GlobalVariable &Variable, llvm::DIGlobalVariable &Old) {
  using namespace llvm;
  auto *Scope = dyn_cast_or_null<DILocalScope>(Old.getScope());
  Module &M = *Variable.getParent();
  for (Function &F : M) {
    if (!Scope || F.isDeclaration() || F.getSubprogram() != Scope->getSubprogram())
      continue;
    IRBuilder<> Build(&*F.getEntryBlock().getFirstInsertionPt());
    AllocaInst *Pointer = Build.CreateAlloca(Variable.getType());
    StoreInst *Store = Build.CreateStore(&Variable, Pointer);
    DIBuilder Describe(M, false, Scope->getSubprogram()->getUnit());
    Describe.insertDeclare(Pointer,
                           Describe.createAutoVariable(Scope, Old.getName(), Old.getFile(),
                                                       Old.getLine(), Old.getType()),
                           Describe.createExpression({dwarf::DW_OP_deref}),
                           DILocation::get(M.getContext(), Old.getLine(), 0, Scope),
                           Store->getIterator());
  }
}

// Gives each variable a location that gdb can follow, and the body of each kernel that kernel's
// name.
inline void adaptDebugInfo(llvm::Module &M, unsigned LocalSpace) {
  using namespace llvm;
  for (Function &F : M) {
    if (StringRef Kernel = F.getName(); Kernel.consume_front("__clang_ocl_kern_imp_")) {
      renameForDebuggers(M.getFunction(Kernel), Kernel + ".entry");
      renameForDebuggers(&F, Kernel);
    }
    for (Instruction &I : instructions(F))
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
        Record.setExpression(inOneSpace(Record.getExpression()));
  }
  SmallVector<Metadata *> Kept;
  for (GlobalVariable &Variable : M.globals()) {
    SmallVector<DIGlobalVariableExpression *> All;
    Variable.getDebugInfo(All);
    Variable.eraseMetadata(LLVMContext::MD_dbg);
    for (DIGlobalVariableExpression *Each : All) {
      if (Variable.getAddressSpace() == LocalSpace) {
        describeThroughPointer(Variable, *Each->getVariable());
        continue;
      }
      auto *New = DIGlobalVariableExpression::get(M.getContext(), Each->getVariable(),
                                                  inOneSpace(Each->getExpression()));
      Variable.addDebugInfo(New);
      Kept.push_back(New);
    }
  }
  for (DICompileUnit *Unit : M.debug_compile_units())
    Unit->replaceGlobalVariables(MDTuple::get(M.getContext(), std::exchange(Kept, {})));
}

// A function whose body has moved to it from another gets that one's subprogram.
inline void restoreSubprogram(llvm::Function &F) {
  for (llvm::Instruction &I : llvm::instructions(F))
    if (!F.getSubprogram() && I.getDebugLoc())
      F.setSubprogram(I.getDebugLoc()->getInlinedAtScope()->getSubprogram());
}

// Gives an artificial subprogram to each function that leads to one with a subprogram, and a
// location to each call in all those.
inline void completeDebugInfo(llvm::Module &M) {
  using namespace llvm;
  if (M.debug_compile_units().empty())
    return;
  DICompileUnit *Unit = *M.debug_compile_units_begin();
  DIBuilder Builder(M, false, Unit);
  DISubroutineType *Type = Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  SmallVector<Function *> Pending;
  for (Function &F : M) {
    restoreSubprogram(F);
    if (F.getSubprogram() && !F.isDeclaration())
      Pending.push_back(&F);
  }
  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    for (Instruction &I : instructions(F))
      if (isa<CallBase>(I) && !I.getDebugLoc())
        I.setDebugLoc(DILocation::get(M.getContext(), 0, 0, F->getSubprogram()));
    for (User *Each : F->users()) {
      auto *Call = dyn_cast<CallBase>(Each);
      if (!Call || Call->getFunction()->getSubprogram())
        continue;
      Function *Caller = Call->getFunction();
      Caller->setSubprogram(Builder.createFunction(Unit, Caller->getName(), "", Unit->getFile(), 0,
                                                   Type, 0, DINode::FlagArtificial,
                                                   DISubprogram::SPFlagDefinition));
      Builder.finalizeSubprogram(Caller->getSubprogram());
      Pending.push_back(Caller);
    }
  }
}

// Has the code generator keep the statements of each function with lines in their order. A
// coroutine's variables are at offsets from an argument, which needs a place on the stack.
inline void keepDebuggable(llvm::Module &M) {
  using namespace llvm;
  for (Function &F : M) {
    if (F.isDeclaration() || !F.getSubprogram())
      continue;
    F.removeFnAttr(Attribute::AlwaysInline);
    F.removeFnAttr(Attribute::OptimizeForSize);
    F.removeFnAttr(Attribute::MinSize);
    F.addFnAttr(Attribute::NoInline);
    F.addFnAttr(Attribute::OptimizeNone);
    IRBuilder<> Build(&F.getEntryBlock(), F.getEntryBlock().begin());
    for (Argument &Frame : F.args())
      for (DbgVariableRecord *Record : findDVRDeclares(&Frame)) {
        AllocaInst *Place = Build.CreateAlloca(Frame.getType());
        Build.CreateStore(&Frame, Place);
        Record->replaceVariableLocationOp(&Frame, Place);
        Record->setExpression(
            DIExpression::prepend(Record->getExpression(), DIExpression::DerefBefore));
      }
  }
}

} // namespace clforge
