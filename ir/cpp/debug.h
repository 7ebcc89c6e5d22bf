// Completes the debug information of a module that has gained functions since the front end.
#pragma once

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace clforge {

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

} // namespace clforge
