// A child process that is spoken to in lines, and that never outlives its parent.
#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clgemm::platform {

struct ChildOptions {
  /// Added to the parent's environment.
  std::vector<std::pair<std::string, std::string>> environment{};
  enum class Errors { kInherit, kDiscard, kMergeWithOutput } errors = Errors::kInherit;
  /// For a library, whose program must not see the child: no SIGCHLD, nothing for wait() to find,
  /// and none of the program's files held open. The child has to exit by itself when its input or
  /// the program ends. Wait and Kill do nothing, and Write fails where it would block.
  bool unnoticed = false;
};

/// The child is outside the terminal's process group, so Ctrl-C reaches only the parent. One thread
/// at a time may use an instance; it need not be the one that started it.
class ChildProcess {
 public:
  /// `arguments[0]` is the program's path. No shell is involved. Throws std::system_error.
  explicit ChildProcess(const std::vector<std::string>& arguments,
                        const ChildOptions& options = {});
  /// Kills the child if it still runs.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// To the child's standard input. False if the child has gone.
  bool Write(std::string_view text);
  void CloseInput();

  enum class ReadStatus { kLine, kTimedOut, kClosed };
  /// The next line of the child's standard output, without its LF or CRLF. Nothing is lost by a
  /// timeout, so a caller can wait in slices and watch Interrupted() between them.
  ReadStatus ReadLine(std::string& line, std::chrono::milliseconds timeout);

  /// The exit code (128 plus the signal, if one ended it), or empty if it is still running.
  std::optional<int> Wait(std::chrono::milliseconds timeout);

  /// Ends the child and the processes that it started.
  void Kill();

 private:
  struct Native;

  /// Appends to `unread_` what arrives within the timeout. False at the end of the output.
  bool Receive(std::chrono::milliseconds timeout);

  std::unique_ptr<Native> native_;
  std::string unread_;
};

/// For a child: returns a stream to the parent, and sends whatever else is printed to standard
/// output (by a driver, say) to standard error. Also turns off crash dialogs and core dumps.
std::FILE* TakeOverStandardOutput();

}  // namespace clgemm::platform
