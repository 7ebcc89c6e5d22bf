// Keeps a builtin's overloads in view beside one that the program adds.
//
// Clang declares a builtin only when nothing of its name is in scope. So a program's own
// `__attribute__((overloadable)) mix(struct color, ...)` would hide `mix(float, ...)`, which it is
// likely to call.
#pragma once

#include "clang/AST/Attr.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/DenseSet.h"

namespace clforge {
using namespace clang;

// Call it for each token. A function is then seen before its body is parsed.
class KeepBuiltinOverloads {
  Sema &S;
  LangOptions &Language;
  Decl *LastSeen = nullptr;
  llvm::DenseSet<const IdentifierInfo *> Done;

  Decl *next() const {
    TranslationUnitDecl *Unit = S.Context.getTranslationUnitDecl();
    if (LastSeen)
      return LastSeen->getNextDeclInContext();
    return Unit->noload_decls().empty() ? nullptr : *Unit->noload_decls_begin();
  }

  void bringIntoScope(const FunctionDecl &Own) {
    LookupResult Builtins(S, Own.getDeclName(), Own.getLocation(), Sema::LookupOrdinaryName);
    bool WasOn = Language.DeclareOpenCLBuiltins;
    Language.DeclareOpenCLBuiltins = true;
    S.LookupBuiltin(Builtins);
    Language.DeclareOpenCLBuiltins = WasOn;
    for (NamedDecl *Each : Builtins) {
      auto *Builtin = dyn_cast<FunctionDecl>(Each);
      if (Builtin && Builtin->hasAttr<OverloadableAttr>() &&
          !S.Context.hasSameType(Builtin->getType(), Own.getType()))
        S.PushOnScopeChains(Builtin, S.TUScope, /*AddToContext=*/false);
    }
  }

public:
  KeepBuiltinOverloads(Sema &S, LangOptions &Language) : S(S), Language(Language) {}

  void operator()(const Token &) {
    while (Decl *New = next()) {
      LastSeen = New;
      auto *Function = dyn_cast<FunctionDecl>(New);
      if (Function && !Function->isImplicit() && Function->hasAttr<OverloadableAttr>() &&
          Function->getIdentifier() && Done.insert(Function->getIdentifier()).second)
        bringIntoScope(*Function);
    }
  }
};

} // namespace clforge
