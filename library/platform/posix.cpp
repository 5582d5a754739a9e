// The process and its files on POSIX systems.
#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "library/platform/posix.hpp"
#include "library/platform/system.hpp"

namespace clgemm::platform {
// The process.

namespace {

std::atomic<bool> interrupted{false};

void OnInterrupt(int /*signal*/) { interrupted = true; }

std::optional<std::string> XdgFolder(const std::string& variable, std::string_view below_home) {
  // The specification has relative paths ignored.
  if (auto folder = GetEnv(variable); folder && folder->starts_with('/')) return folder;
  if (const auto home = GetEnv("HOME")) return JoinPath(*home, below_home);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> GetEnv(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void SetEnv(const std::string& name, const std::optional<std::string>& value) {
  if ((value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str())) != 0) {
    FailWithErrno("set", name);
  }
}

std::vector<std::string> Arguments(int argc, const char* const* argv) {
  return {argv, argv + argc};
}

std::optional<std::string> UserCacheFolder() { return XdgFolder("XDG_CACHE_HOME", ".cache"); }

std::optional<std::string> UserDataFolder() { return XdgFolder("XDG_DATA_HOME", ".local/share"); }

std::string ExecutablePath() {
  std::array<char, 4096> path{};
#ifdef __APPLE__
  std::uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) != 0) {
    Fail(std::make_error_code(std::errc::filename_too_long), "find", "the program's path");
  }
  return FollowLinks(path.data());
#else
  const std::string link = "/proc/self/exe";
  const ssize_t length = readlink(link.c_str(), path.data(), path.size());
  if (length < 0) FailWithErrno("read", link);
  return {path.data(), static_cast<std::size_t>(length)};
#endif
}

std::string ModulePath() {
  Dl_info self{};
  // For a program that was found through PATH, the loader knows only the bare name.
  const bool has_path =
      dladdr(&interrupted, &self) != 0 && std::strchr(self.dli_fname, '/') != nullptr;
  return has_path ? FollowLinks(self.dli_fname) : ExecutablePath();
}

const char* ProgramSuffix() { return ""; }

std::int64_t ProcessId() { return getpid(); }

bool ProcessExists(std::int64_t id) {
  return kill(static_cast<pid_t>(id), 0) == 0 || errno == EPERM;
}

void LowerPriority() { setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10); }

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

void CatchInterrupts() {
  struct sigaction action {};
  action.sa_handler = OnInterrupt;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool Interrupted() { return interrupted; }

void* FindLoadedSymbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

void* FindNextSymbol(const char* name) { return dlsym(RTLD_NEXT, name); }

void* LoadSymbol(const std::string& library, const char* name) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle == nullptr ? nullptr : dlsym(handle, name);
}

void StayLoaded() {
  Dl_info self{};
  if (dladdr(&interrupted, &self) != 0) dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

// Files.

namespace {

int OpenFlags(NativeFile::Mode mode) {
  switch (mode) {
    case NativeFile::Mode::kRead:
      return O_RDONLY | O_NONBLOCK;  // A named pipe that nobody writes must not hang the caller.
    case NativeFile::Mode::kCreateNew:
      return O_WRONLY | O_CREAT | O_EXCL;
    case NativeFile::Mode::kAppend:
      return O_WRONLY | O_CREAT | O_APPEND;
    case NativeFile::Mode::kLock:
      break;
  }
  return O_RDWR | O_CREAT;
}

// Many systems give each user a group of their own, and let it write to new folders.
bool IsOwnGroup(gid_t id) {
  std::array<char, 4096> user_text{};
  std::array<char, 4096> group_text{};
  passwd user_storage{};
  group group_storage{};
  passwd* user = nullptr;
  group* found = nullptr;
  getpwuid_r(geteuid(), &user_storage, user_text.data(), user_text.size(), &user);
  getgrgid_r(id, &group_storage, group_text.data(), group_text.size(), &found);
  // In containers, every user is often put in root's group.
  return id != 0 && user != nullptr && found != nullptr && user->pw_gid == id &&
         std::string_view(user->pw_name) == found->gr_name && found->gr_mem[0] == nullptr;
}

}  // namespace

NativeFile::NativeFile(std::string path, Mode mode, Access access) : path_(std::move(path)) {
  const mode_t permissions = access == Access::kOwnerOnly ? 0600 : 0666;
  const int file =
      Uninterrupted([&] { return open(path_.c_str(), OpenFlags(mode) | O_CLOEXEC, permissions); });
  if (file < 0) FailWithErrno("open", path_);
  if (mode == Mode::kRead) fcntl(file, F_SETFL, 0);
  handle_ = file;
}

NativeFile::~NativeFile() { close(static_cast<int>(handle_)); }

std::size_t NativeFile::Read(std::span<char> buffer) {
  const ssize_t count =
      Uninterrupted([&] { return read(static_cast<int>(handle_), buffer.data(), buffer.size()); });
  if (count < 0) FailWithErrno("read", path_);
  return static_cast<std::size_t>(count);
}

void NativeFile::Write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count =
        Uninterrupted([&] { return write(static_cast<int>(handle_), text.data(), text.size()); });
    if (count < 0) FailWithErrno("write", path_);
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

void NativeFile::Flush() {
  if (fsync(static_cast<int>(handle_)) != 0 && errno != EINVAL) FailWithErrno("write", path_);
}

bool NativeFile::TryLock() {
  if (flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK && errno != EINTR) FailWithErrno("lock", path_);
  return false;
}

void RenameOver(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) FailWithErrno("replace", to);
}

void CreateOneFolder(const std::string& path, Access access) {
  if (mkdir(path.c_str(), access == Access::kOwnerOnly ? 0700 : 0777) != 0 && errno != EEXIST) {
    FailWithErrno("create the folder", path);
  }
}

std::optional<std::string> WhyNotPrivate(const std::string& folder) {
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0) return std::generic_category().message(errno);
  if (status.st_uid != geteuid() && status.st_uid != 0) return "it belongs to another user";
  if ((status.st_mode & S_IWOTH) != 0) return "every user can write to it";
  if ((status.st_mode & S_IWGRP) != 0 && !IsOwnGroup(status.st_gid)) {
    return "its group can write to it";
  }
  return std::nullopt;
}

}  // namespace clgemm::platform
