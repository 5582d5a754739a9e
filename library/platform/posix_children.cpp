// Child processes on POSIX systems.
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())  // Only a program may name the variable itself.
#define SOCK_CLOEXEC 0
#endif

#include <array>
#include <csignal>
#include <cstddef>
#include <future>
#include <thread>

#include "library/platform/child_process.hpp"
#include "library/platform/posix.hpp"

#if defined(__GLIBC__) && __GLIBC__ * 1000 + __GLIBC_MINOR__ >= 2034
#define CLGEMM_CAN_HIDE_CHILDREN
// Sanitizers take any call of clone for a fork. This is glibc's other name for it.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);
#endif

namespace clgemm::platform {

namespace {

// Sockets rather than pipes, because writing to a dead child must not raise SIGPIPE.
class Channel {
 public:
  enum End { kParent, kChild };

  Channel() {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()) != 0) {
      FailWithErrno("open", "a channel to a child process");
    }
    for (const End end : {kParent, kChild}) {
      fcntl(ends_[end], F_SETFD, FD_CLOEXEC);  // For macOS, which cannot do it from the start.
      // If the program has closed a standard stream, what it prints must not end up here.
      if (const int low = ends_[end]; low <= STDERR_FILENO) {
        ends_[end] = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
      }
      inodes_[end] = InodeOf(ends_[end]);
    }
  }
  ~Channel() {
    Close(kParent);
    Close(kChild);
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  // A program may close all descriptors, and get the same numbers again for files of its own.
  int operator[](End end) const { return InodeOf(ends_[end]) == inodes_[end] ? ends_[end] : -1; }
  void Close(End end) {
    if ((*this)[end] >= 0) close(std::exchange(ends_[end], -1));
  }

 private:
  static ino_t InodeOf(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
  }

  std::array<int, 2> ends_{};
  std::array<ino_t, 2> inodes_{};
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

// Starts a program as an orphan. A go-between spawns it and exits. That one shares our memory, so
// it is cheap however large we are, and it has no exit signal, which hides it from wait(). Returns
// 0, or the errno of the failure.
int SpawnOrphan([[maybe_unused]] char** arguments, [[maybe_unused]] char** environment,
                [[maybe_unused]] int input, [[maybe_unused]] int output) {
#ifdef CLGEMM_CAN_HIDE_CHILDREN
  struct Job {
    char** arguments;
    char** environment;
    posix_spawn_file_actions_t files{};
    posix_spawnattr_t attributes{};
    int error = 0;
  } job{arguments, environment};
  posix_spawn_file_actions_init(&job.files);
  posix_spawn_file_actions_adddup2(&job.files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&job.files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&job.files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&job.files, STDERR_FILENO + 1);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_init(&job.attributes);
  posix_spawnattr_setsigmask(&job.attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&job.attributes, &signals);
  posix_spawnattr_setflags(&job.attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const auto go_between = [](void* argument) {
    Job& its = *static_cast<Job*>(argument);
    pid_t orphan = 0;
    its.error = posix_spawn(&orphan, its.arguments[0], &its.files, &its.attributes, its.arguments,
                            its.environment);
    return 0;
  };
  std::vector<std::max_align_t> stack(8192);
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, &signals, &before);  // The program's handlers must not run there.
  const pid_t id = __clone(go_between, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &job);
  if (id < 0) job.error = errno;
  if (id > 0) waitpid(id, nullptr, __WALL);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  posix_spawn_file_actions_destroy(&job.files);
  posix_spawnattr_destroy(&job.attributes);
  return job.error;
#else
  return ENOSYS;
#endif
}

}  // namespace

struct ChildProcess::Native {
  Channel input;
  Channel output;
  Channel start_error;  // Closed by a successful exec; else carries its errno.
  int write_flags = MSG_NOSIGNAL;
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
    if (options.unnoticed) {
      write_flags |= MSG_DONTWAIT;
      const int error =
          SpawnOrphan(argv.data(), envp.data(), input[Channel::kChild], output[Channel::kChild]);
      for (Channel* channel : {&input, &output, &start_error}) channel->Close(Channel::kChild);
      start_error.Close(Channel::kParent);
      return error;
    }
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
      return send(native_->input[Channel::kParent], text.data(), text.size(), native_->write_flags);
    });
    if (count < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void ChildProcess::CloseInput() { native_->input.Close(Channel::kParent); }

bool ChildProcess::Receive(std::chrono::milliseconds timeout) {
  pollfd request{.fd = native_->output[Channel::kParent], .events = POLLIN, .revents = 0};
  if (request.fd < 0) return false;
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
