// Gives each function that is only `inline` a body of its own in the module.
//
// In C99, such a definition may be used in place of an external one, which some other file is to
// provide. Kernels never provide one. Clang leaves the body out unless it expects to inline it, so
// `noinline` or `optnone` would leave an undefined symbol.
#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/IR/Module.h"

namespace clforge {
using namespace clang;

// The host calls a kernel, so one that is `inline` is needed all the same.
inline void dropInlineOfKernel(Decl *Any) {
  auto *Function = dyn_cast<FunctionDecl>(Any);
  if (Function && Function->hasAttr<DeviceKernelAttr>())
    Function->setInlineSpecified(false);
}

// Clang emits the body of a weak function that is used. It must not have finished the module yet.
inline std::vector<FunctionDecl *> weakenInlineDefinitions(ASTContext &C) {
  std::vector<FunctionDecl *> Found;
  for (Decl *Each : C.getTranslationUnitDecl()->decls()) {
    auto *Function = dyn_cast<FunctionDecl>(Each);
    if (Function && Function->doesThisDeclarationHaveABody() &&
        C.GetGVALinkageForFunction(Function) == GVA_AvailableExternally) {
      Function->addAttr(WeakAttr::CreateImplicit(C));
      Found.push_back(Function);
    }
  }
  return Found;
}

// Two files that are linked may each have their own `inline` function of one name.
inline void makeInternal(ArrayRef<FunctionDecl *> Functions, CodeGenerator &Generator) {
  for (FunctionDecl *Each : Functions) {
    StringRef Symbol = Generator.GetMangledName(GlobalDecl(Each));
    llvm::Function *Function = Generator.GetModule()->getFunction(Symbol);
    if (Function && !Function->isDeclaration())
      Function->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

} // namespace clforge
