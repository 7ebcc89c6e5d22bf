// Reduces a module to the bitcode that earlier versions of LLVM read.
//
// A reader refuses an attribute or a flag that it does not know, and misreads a constant
// `getelementptr`. None of those is needed for what the code means.
#pragma once

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"

namespace clforge {

using namespace llvm;

inline bool isPortable(Attribute Each) {
  static constexpr Attribute::AttrKind Kinds[] = {
      Attribute::AlwaysInline, Attribute::Cold,     Attribute::Convergent, Attribute::NoBuiltin,
      Attribute::NoInline,     Attribute::NoUnwind, Attribute::WillReturn, Attribute::SExt,
      Attribute::ZExt,         Attribute::ByVal,    Attribute::StructRet,  Attribute::Alignment};
  if (Each.isStringAttribute())
    return Each.getKindAsString() == "vector-function-abi-variant" ||
           Each.getKindAsString() == "min-legal-vector-width";
  // The encoding of the other effects on memory has changed.
  if (Each.hasAttribute(Attribute::Memory))
    return Each.getMemoryEffects().doesNotAccessMemory();
  return is_contained(Kinds, Each.getKindAsEnum());
}

inline AttributeList portable(LLVMContext &Context, AttributeList Old) {
  AttributeList New;
  for (const unsigned Index : Old.indexes())
    for (const Attribute Each : Old.getAttributes(Index))
      if (isPortable(Each))
        New = New.addAttributeAtIndex(Context, Index, Each);
  return New;
}

inline void makePortable(Module &M) {
  SmallVector<Constant *> Variables(make_pointer_range(M.globals()));
  convertUsersOfConstantsToInstructions(Variables);
  for (Function &F : M) {
    F.setAttributes(portable(M.getContext(), F.getAttributes()));
    F.clearMetadata();
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      I.dropPoisonGeneratingFlags();
      I.dropUnknownNonDebugMetadata();
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setAttributes(portable(M.getContext(), Call->getAttributes()));
      // These are hints such as llvm.lifetime.start, whose signature has changed.
      auto *Hint = dyn_cast<IntrinsicInst>(&I);
      if (Hint && Hint->isAssumeLikeIntrinsic() && Hint->use_empty())
        Hint->eraseFromParent();
    }
  }
  for (Function &F : make_early_inc_range(M))
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
  if (NamedMDNode *Flags = M.getModuleFlagsMetadata())
    M.eraseNamedMetadata(Flags);
}

} // namespace clforge
