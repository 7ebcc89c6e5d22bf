// The files that one run of clang sees: those in memory, and behind them those on disk.
#pragma once

#include "llvm/Support/VirtualFileSystem.h"

namespace clforge {

// A file in memory with a relative path is found both in the process's working folder and in
// `Folder`, which only exists here. So it hides a file on disk that has its name, and it can come
// first in the search path without the rest of the working folder.
class Files : public llvm::vfs::ProxyFileSystem {
  llvm::vfs::InMemoryFileSystem Memory;

public:
  explicit Files(llvm::StringRef Folder) : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {
    llvm::cantFail(llvm::errorCodeToError(Memory.setCurrentWorkingDirectory(Folder)));
  }

  // Of two files with one path, the first counts.
  void add(llvm::StringRef Path, llvm::StringRef Text) {
    Memory.addFile(Path, 0, llvm::MemoryBuffer::getMemBufferCopy(Text, Path));
  }

  // A folder on disk keeps its own identity, or clang would drop it as a duplicate of `Folder`.
  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override {
    auto InMemory = Memory.status(Path);
    if (InMemory && InMemory->isRegularFile())
      return InMemory;
    auto OnDisk = ProxyFileSystem::status(Path);
    return OnDisk || !InMemory ? OnDisk : InMemory;
  }

  bool exists(const llvm::Twine &Path) override { return bool(status(Path)); }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override {
    if (auto File = Memory.openFileForRead(Path))
      return File;
    // A pipe or a device may never end, and /dev/stdin is the input of the program that hosts us.
    if (auto OnDisk = ProxyFileSystem::status(Path); OnDisk && OnDisk->isOther())
      return std::make_error_code(std::errc::not_supported);
    return ProxyFileSystem::openFileForRead(Path);
  }
};

} // namespace clforge
