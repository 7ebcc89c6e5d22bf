// Runs clang's front end within the process: from a command line and files in memory to bitcode.
// No pass and no back end runs, and nothing is written to disk. src/ffi/front_end.rs calls it.
#include "clang/Basic/Stack.h"
#include "clang/Basic/Version.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/TargetParser/Host.h"

#include "extensions.h"
#include "files.h"
#include "inline_definitions.h"
#include "overloads.h"

namespace clforge {

struct Bytes {
  const char *Start;
  size_t Size;
  operator StringRef() const { return {Start, Size}; }
};

struct File {
  Bytes Path, Text;
};

template <typename T> struct List {
  const T *Start;
  size_t Count;
  const T *begin() const { return Start; }
  const T *end() const { return Start + Count; }
};

struct Request {
  // As for clang's driver, with `-` for the input.
  List<Bytes> Options;
  Bytes MemoryFolder;
  // The first is the one to compile.
  List<File> InMemory;
  List<Bytes> Extensions;
};

// Appends to a byte vector of the caller's.
using Append = void (*)(void *Vector, Bytes More);

namespace {

// Sees each declaration, and the end of the translation unit, before the code generator does.
struct InlineDefinitions : ASTConsumer {
  std::vector<FunctionDecl *> Found;
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    llvm::for_each(Group, dropInlineOfKernel);
    return true;
  }
  void HandleTranslationUnit(ASTContext &C) override { Found = weakenInlineDefinitions(C); }
};

class EmitBitcode : public ASTFrontendAction {
  llvm::LLVMContext &Context;
  const llvm::StringSet<> &Extensions;
  llvm::raw_ostream &Bitcode;
  InlineDefinitions *Inline = nullptr;
  CodeGenerator *Generator = nullptr;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Clang, StringRef) override {
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.emplace_back(Inline = new InlineDefinitions);
    // The module's name is the same for every source, which keeps paths out of cache keys.
    Consumers.emplace_back(Generator = CreateLLVMCodeGen(Clang, "-", Context).release());
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  void ExecuteAction() override {
    CompilerInstance &Clang = getCompilerInstance();
    LangOptions &Language = Clang.getLangOpts();
    Clang.createSema(getTranslationUnitKind(), nullptr);
    if (Language.DeclareOpenCLBuiltins)
      Clang.getPreprocessor().setTokenWatcher(KeepBuiltinOverloads(Clang.getSema(), Language));
    if (!Extensions.empty()) {
      Clang.getPreprocessor().addPPCallbacks(
          std::make_unique<ExtensionPragmas>(Clang.getDiagnostics(), Extensions));
      if (Language.DeclareOpenCLBuiltins && Language.getOpenCLCompatibleVersion() < 200)
        Clang.getSema().addExternalSource(
            llvm::makeIntrusiveRefCnt<ExtensionNames>(Clang.getSema(), Language));
    }
    ASTFrontendAction::ExecuteAction();
    if (Clang.getDiagnostics().hasErrorOccurred() || !Generator->GetModule())
      return;
    makeInternal(Inline->Found, *Generator);
    llvm::WriteBitcodeToFile(*Generator->GetModule(), Bitcode, /*ShouldPreserveUseListOrder=*/true);
  }

public:
  EmitBitcode(llvm::LLVMContext &Context, const llvm::StringSet<> &Extensions,
              llvm::raw_ostream &Bitcode)
      : Context(Context), Extensions(Extensions), Bitcode(Bitcode) {}
};

struct Instance : CompilerInstance {
  using CompilerInstance::CompilerInstance;
  // `#pragma clang module build` would write files, from a thread that nothing guards.
  void createModuleFromSource(SourceLocation, StringRef, StringRef) override {}
};

// Has clang's driver turn the options into the front end's own. Null if they are wrong.
std::shared_ptr<CompilerInvocation> parseOptions(List<Bytes> Options, llvm::raw_ostream &Log) {
  std::vector<std::string> Words = {"clang", "--no-default-config", "-fno-color-diagnostics"};
  for (StringRef Option : Options)
    Words.push_back(Option.str());
  std::vector<const char *> Arguments;
  for (const std::string &Word : Words)
    Arguments.push_back(Word.c_str());

  auto Settings = CreateAndPopulateDiagOpts(Arguments);
  TextDiagnosticPrinter Printer(Log, *Settings);
  DiagnosticsEngine Diags(DiagnosticIDs::create(), *Settings, &Printer, /*ShouldOwnClient=*/false);
  // With no files to look at, the driver spends no time on finding GCC or CUDA.
  auto NoFiles = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  llvm::cantFail(llvm::errorCodeToError(NoFiles->setCurrentWorkingDirectory("/")));
  ProcessWarningOptions(Diags, *Settings, *NoFiles, /*ReportDiags=*/false);
  driver::Driver Driver("/clang", llvm::sys::getDefaultTargetTriple(), Diags, "clang", NoFiles);
  std::unique_ptr<driver::Compilation> Jobs(Driver.BuildCompilation(Arguments));
  if (!Jobs || Diags.hasErrorOccurred())
    return nullptr;
  if (Jobs->getJobs().size() != 1) {
    Log << "error: the options do not ask for one run of the front end\n";
    return nullptr;
  }
  auto Invocation = std::make_shared<CompilerInvocation>();
  bool IsValid = CompilerInvocation::CreateFromArgs(*Invocation,
                                                    Jobs->getJobs().begin()->getArguments(), Diags);
  return IsValid ? Invocation : nullptr;
}

bool compile(const Request &Asked, llvm::raw_ostream &Bitcode, llvm::raw_ostream &Log) {
  auto Invocation = parseOptions(Asked.Options, Log);
  if (!Invocation)
    return false;
  FrontendOptions &Frontend = Invocation->getFrontendOpts();
  Frontend.Inputs = {FrontendInputFile(Asked.InMemory.Start->Path, Frontend.DashX)};
  // The driver expects the process to end, and so has the front end free nothing.
  Frontend.DisableFree = Invocation->getCodeGenOpts().DisableFree = false;
  Invocation->getPreprocessorOpts().DisablePragmaDebugCrash = true;

  auto Visible = llvm::makeIntrusiveRefCnt<Files>(Asked.MemoryFolder);
  for (const File &Each : Asked.InMemory)
    Visible->add(Each.Path, Each.Text);
  llvm::StringSet<> Extensions;
  for (StringRef Name : Asked.Extensions)
    Extensions.insert(Name);

  llvm::LLVMContext Context;
  Instance Clang(Invocation);
  Clang.setVirtualFileSystem(Visible);
  Clang.setVerboseOutputStream(Log);
  Clang.createDiagnostics(new TextDiagnosticPrinter(Log, Clang.getDiagnosticOpts()));
  EmitBitcode Action(Context, Extensions, Bitcode);
  return Clang.ExecuteAction(Action);
}

// When clang is just under 8 MiB from the noted bottom of its stack, it goes on in a new thread,
// which nothing would guard. Further away than that, it stays where it is.
[[gnu::noinline]] bool compileFarFromBottom(const Request &Asked, llvm::raw_ostream &Bitcode,
                                            llvm::raw_ostream &Log) {
  char Gap[DesiredStackSize + 4096];
  bool IsCompiled = compile(Asked, Bitcode, Log);
  // The optimiser must keep the gap until here.
  asm volatile("" : : "r"(Gap) : "memory");
  return IsCompiled;
}

} // namespace

// Takes the place of `llvm::cl::Option::addArgument` for our copy of clang alone, whose `-mllvm`
// options nothing sets. LLVM aborts if an option is added twice, as it would be in a process that
// also loads libclang-cpp.so of this version.
[[gnu::visibility("hidden")]] void addNoOption(void *) asm("_ZN4llvm2cl6Option11addArgumentEv");
void addNoOption(void *) {}

extern "C" void clforge_clang_version(Append Add, void *Version) {
  std::string Text = getClangFullVersion();
  Add(Version, {Text.data(), Text.size()});
}

// The thread's stack must have well over 8 MiB.
extern "C" bool clforge_clang_compile(const Request *Asked, Append Add, void *Bitcode, void *Log) {
  std::string BitcodeText, LogText;
  llvm::raw_string_ostream BitcodeStream(BitcodeText), LogStream(LogText);
  noteBottomOfStack(/*ForceSet=*/true);
  bool IsCompiled = compileFarFromBottom(*Asked, BitcodeStream, LogStream);
  Add(Bitcode, {BitcodeText.data(), BitcodeText.size()});
  Add(Log, {LogText.data(), LogText.size()});
  return IsCompiled;
}

} // namespace clforge
