// Makes a device's extensions work in every version of OpenCL C. Clang has most of them only from
// 2.0 on, though a device lists them for 1.2, which is the default, too.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Sema/ExternalSemaSource.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringSet.h"

namespace clforge {
using namespace clang;

// Accepts `#pragma OPENCL EXTENSION` for each listed extension. Clang warns of it for those that
// need no pragma, which fails a build under -Werror.
class ExtensionPragmas : public PPCallbacks {
  DiagnosticsEngine &Diags;
  const llvm::StringSet<> &Listed;

public:
  ExtensionPragmas(DiagnosticsEngine &Diags, const llvm::StringSet<> &Listed)
      : Diags(Diags), Listed(Listed) {}

  void PragmaOpenCLExtension(SourceLocation NameAt, const IdentifierInfo *Name,
                             SourceLocation StateAt, unsigned) override {
    if (!Listed.contains(Name->getName()))
      return;
    Diags.pushMappings(NameAt);
    for (auto Warning :
         {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
      Diags.setSeverity(Warning, diag::Severity::Ignored, NameAt);
    Diags.popMappings(StateAt);
  }
};

// Declares the builtins of an OpenCL C 1.x program, with those of the extensions. That includes the
// atomics of 2.0, in which cl_ext_float_atomics is written.
//
// 1.x reserves none of the added names, and programs do have a table called `bit_reverse`, or their
// own `atomic_float`. So a name is only declared where a program uses it without declaring it.
class ExtensionNames : public ExternalSemaSource {
  Sema &S;
  LangOptions &Language;
  llvm::StringMap<NamedDecl *> Ordinary, Tags;

  static bool isFunctionOfExtension(StringRef Name) {
    return Name.starts_with("bit_") || Name.starts_with("bitfield_") || Name.starts_with("dot_") ||
           Name.starts_with("amd_") || Name.starts_with("clock_read_") ||
           Name.contains("sub_group") || Name == "get_image_num_mip_levels";
  }

  bool lookUpBuiltin(LookupResult &Result, unsigned Version) {
    unsigned OwnVersion = Language.OpenCLVersion;
    Language.OpenCLVersion = Version;
    Language.DeclareOpenCLBuiltins = true;
    bool IsFound = S.LookupBuiltin(Result) && !Result.empty();
    Language.DeclareOpenCLBuiltins = false;
    Language.OpenCLVersion = OwnVersion;
    return IsFound;
  }

  void addTypedef(StringRef Name, QualType Type) {
    Ordinary[Name] = S.Context.buildImplicitTypedef(Type, Name);
  }

  // The constant `{"relaxed", 0}` of `memory_order` is called `memory_order_relaxed`.
  void addEnum(StringRef Name, std::initializer_list<std::pair<StringRef, int>> Constants) {
    ASTContext &C = S.Context;
    auto *Enum = EnumDecl::Create(C, C.getTranslationUnitDecl(), {}, {}, &C.Idents.get(Name),
                                  nullptr, false, false, false);
    Enum->startDefinition();
    for (auto [Suffix, Value] : Constants) {
      IdentifierInfo &Id = C.Idents.get((Name + "_" + Suffix).str());
      auto *Constant = EnumConstantDecl::Create(C, Enum, {}, &Id, C.IntTy, nullptr,
                                                C.MakeIntValue(Value, C.IntTy));
      Enum->addHiddenDecl(Constant);
      Ordinary[Id.getName()] = Constant;
    }
    Enum->completeDefinition(C.UnsignedIntTy, C.UnsignedIntTy, 3, 0);
    Tags[Name] = Enum;
    addTypedef(Name, C.getCanonicalTagType(Enum));
  }

public:
  ExtensionNames(Sema &S, LangOptions &Language) : S(S), Language(Language) {
    // From here on clang asks this class for every builtin.
    Language.DeclareOpenCLBuiltins = false;
    ASTContext &C = S.Context;
    std::pair<StringRef, QualType> Atomics[] = {{"int", C.IntTy},
                                                {"uint", C.UnsignedIntTy},
                                                {"long", C.LongTy},
                                                {"ulong", C.UnsignedLongTy},
                                                {"half", C.HalfTy},
                                                {"float", C.FloatTy},
                                                {"double", C.DoubleTy},
                                                {"flag", C.IntTy},
                                                {"intptr_t", C.LongTy},
                                                {"uintptr_t", C.UnsignedLongTy},
                                                {"size_t", C.UnsignedLongTy},
                                                {"ptrdiff_t", C.LongTy}};
    for (auto [Name, Type] : Atomics)
      addTypedef(("atomic_" + Name).str(), C.getAtomicType(Type));
    // The values are those that clang's header gives them from 2.0 on.
    addEnum("memory_order",
            {{"relaxed", 0}, {"acquire", 2}, {"release", 3}, {"acq_rel", 4}, {"seq_cst", 5}});
    addEnum("memory_scope", {{"work_item", 0},
                             {"work_group", 1},
                             {"device", 2},
                             {"all_svm_devices", 3},
                             {"all_devices", 3},
                             {"sub_group", 4}});
  }

  // Clang calls this for a name that is not in scope.
  bool LookupUnqualified(LookupResult &Result, Scope *) override {
    const IdentifierInfo *Id = Result.getLookupName().getAsIdentifierInfo();
    if (!Id)
      return false;
    StringRef Name = Id->getName();
    bool IsUse = !Result.isForRedeclaration();
    bool IsTag = Result.getLookupKind() == Sema::LookupTagName;
    if (!IsTag && Result.getLookupKind() != Sema::LookupOrdinaryName &&
        Result.getLookupKind() != Sema::LookupRedeclarationWithLinkage)
      return false;
    if (NamedDecl *Found = (IsTag ? Tags : Ordinary).lookup(Name); Found && IsUse) {
      Result.addDecl(Found);
      return true;
    }
    if (isFunctionOfExtension(Name))
      return IsUse && lookUpBuiltin(Result, 300);
    return lookUpBuiltin(Result, Language.OpenCLVersion) ||
           (IsUse && Name.starts_with("atomic_") && lookUpBuiltin(Result, 300));
  }
};

} // namespace clforge
