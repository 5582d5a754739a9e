// This layer on POSIX systems.
#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <future>
#include <thread>

#include "library/platform/child_process.hpp"
#include "library/platform/native.hpp"
#include "library/platform/system.hpp"

namespace clgemm::platform {
namespace {

[[noreturn]] void FailWithErrno(std::string_view verb, const std::string& path) {
  Fail({errno, std::generic_category()}, verb, path);
}

template <typename Call>
auto Uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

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
  const std::string link = "/proc/self/exe";
  std::array<char, 4096> path{};
  const ssize_t length = readlink(link.c_str(), path.data(), path.size());
  if (length < 0) FailWithErrno("read", link);
  return {path.data(), static_cast<std::size_t>(length)};
}

std::int64_t ProcessId() { return getpid(); }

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

// Child processes.

namespace {

// Sockets rather than pipes, because writing to a dead child must not raise SIGPIPE.
class Channel {
 public:
  enum End { kParent, kChild };

  Channel() {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()) != 0) {
      FailWithErrno("open", "a channel to a child process");
    }
  }
  ~Channel() {
    Close(kParent);
    Close(kChild);
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  int operator[](End end) const { return ends_[end]; }
  void Close(End end) {
    if (ends_[end] >= 0) close(std::exchange(ends_[end], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<std::string> ChildEnvironment(const ChildOptions& options) {
  std::vector<std::string> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) settings.emplace_back(*setting);
  for (const auto& [name, value] : options.environment) {
    const std::string prefix = name + "=";
    std::erase_if(settings, [&](const std::string& old) { return old.starts_with(prefix); });
    settings.push_back(prefix + value);
  }
  return settings;
}

std::vector<char*> PointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

struct ChildProcess::Native {
  Channel input;
  Channel output;
  Channel start_error;  // Closed by a successful exec; else carries its errno.
  pid_t id = -1;
  std::optional<int> exit_code;
  // Linux sends the parent-death signal when the thread that forked ends, so that thread is one of
  // our own, which lives as long as this object.
  std::thread forker;
  std::promise<void> done;

  // Between fork and exec nothing may allocate or lock.
  [[noreturn]] void BecomeChild(pid_t parent, char** arguments, char** environment,
                                ChildOptions::Errors errors) const {
    setpgid(0, 0);
    std::signal(SIGTTOU, SIG_IGN);  // Writing to the terminal from another group must not stop it.
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent) _exit(1);
    dup2(input[Channel::kChild], STDIN_FILENO);
    dup2(output[Channel::kChild], STDOUT_FILENO);
    if (errors == ChildOptions::Errors::kMergeWithOutput) dup2(STDOUT_FILENO, STDERR_FILENO);
    if (errors == ChildOptions::Errors::kDiscard) {
      dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    }
    execve(arguments[0], arguments, environment);
    const int error = errno;
    send(start_error[Channel::kChild], &error, sizeof(error), MSG_NOSIGNAL);
    _exit(127);
  }

  // Returns 0, or the errno of the failure.
  int Start(std::vector<std::string> arguments, const ChildOptions& options) {
    std::vector<std::string> environment = ChildEnvironment(options);
    std::vector<char*> argv = PointersTo(arguments);
    std::vector<char*> envp = PointersTo(environment);
    std::promise<int> forked;
    std::future<int> fork_error = forked.get_future();
    forker = std::thread([&, forked = std::move(forked), finished = done.get_future()]() mutable {
      const pid_t parent = getpid();
      id = fork();
      if (id == 0) BecomeChild(parent, argv.data(), envp.data(), options.errors);
      forked.set_value(id < 0 ? errno : 0);
      finished.wait();
    });
    int error = fork_error.get();
    for (Channel* channel : {&input, &output, &start_error}) channel->Close(Channel::kChild);
    Uninterrupted([&] { return read(start_error[Channel::kParent], &error, sizeof(error)); });
    return error;
  }

  void Reap(int flags) {
    if (id < 0 || exit_code) return;
    int status = 0;
    const pid_t ended = Uninterrupted([&] { return waitpid(id, &status, flags); });
    if (ended < 0) exit_code = -1;  // A parent that ignores SIGCHLD gets no status.
    if (ended > 0) exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

  void Kill() {
    if (id < 0 || exit_code) return;
    kill(-id, SIGKILL);
    Reap(0);
  }

  ~Native() {
    Kill();
    done.set_value();
    if (forker.joinable()) forker.join();
  }
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments, const ChildOptions& options)
    : native_(std::make_unique<Native>()) {
  const std::string& program = arguments.at(0);
  if (const int error = native_->Start(arguments, options)) {
    Fail({error, std::generic_category()}, "run", program);
  }
}

ChildProcess::~ChildProcess() = default;

bool ChildProcess::Write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = Uninterrupted([&] {
      return send(native_->input[Channel::kParent], text.data(), text.size(), MSG_NOSIGNAL);
    });
    if (count < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void ChildProcess::CloseInput() { native_->input.Close(Channel::kParent); }

bool ChildProcess::Receive(std::chrono::milliseconds timeout) {
  pollfd request{.fd = native_->output[Channel::kParent], .events = POLLIN, .revents = 0};
  if (poll(&request, 1, static_cast<int>(timeout.count())) <= 0) return true;
  std::array<char, 16384> chunk{};
  const ssize_t count = Uninterrupted([&] { return read(request.fd, chunk.data(), chunk.size()); });
  if (count <= 0) return false;
  unread_.append(chunk.data(), static_cast<std::size_t>(count));
  return true;
}

std::optional<int> ChildProcess::Wait(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  native_->Reap(WNOHANG);
  while (!native_->exit_code && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    native_->Reap(WNOHANG);
  }
  return native_->exit_code;
}

void ChildProcess::Kill() { native_->Kill(); }

std::FILE* TakeOverStandardOutput() {
  const rlimit no_core{.rlim_cur = 0, .rlim_max = 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::fflush(stdout);
  std::FILE* const stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  if (stream == nullptr) FailWithErrno("take over", "standard output");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return stream;
}

}  // namespace clgemm::platform
