// This layer on Windows. Text crosses the boundary as UTF-16, never in the user's code page.
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
// The rest need windows.h first.
#include <aclapi.h>
#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <sddl.h>
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cwchar>
#include <map>

#include "library/platform/child_process.hpp"
#include "library/platform/native.hpp"
#include "library/platform/system.hpp"

namespace clgemm::platform {
namespace {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

struct LocalFreer {
  void operator()(void* memory) const { LocalFree(memory); }
};
using LocalMemory = std::unique_ptr<void, LocalFreer>;

[[noreturn]] void FailWithCode(DWORD code, std::string_view verb, const std::string& path) {
  if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND) {
    Fail(std::make_error_code(std::errc::no_such_file_or_directory), verb, path);
  }
  Fail({static_cast<int>(code), std::system_category()}, verb, path);
}

void Require(bool succeeded, std::string_view verb, const std::string& path) {
  if (!succeeded) FailWithCode(GetLastError(), verb, path);
}

std::wstring Wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string Narrow(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

// The longest path, command line or variable that Windows has.
constexpr DWORD kLongestText = 32768;

}  // namespace

// The process.

namespace {

std::atomic<bool> interrupted{false};

BOOL WINAPI OnInterrupt(DWORD event) {
  return (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) && !interrupted.exchange(true);
}

HANDLE HandleOf(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

// In the order in which they were loaded.
std::vector<HMODULE> LoadedModules() {
  std::vector<HMODULE> modules(1024);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(),
                     static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min<std::size_t>(modules.size(), bytes / sizeof(HMODULE)));
  return modules;
}

void* FindSymbolIn(std::span<const HMODULE> modules, const char* name) {
  for (const HMODULE module : modules) {
    if (const FARPROC symbol = GetProcAddress(module, name)) return reinterpret_cast<void*>(symbol);
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> GetEnv(const std::string& name) {
  const std::wstring wide_name = Wide(name);
  const DWORD size = GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0);
  if (size <= 1) return std::nullopt;
  std::wstring value(size, L'\0');
  GetEnvironmentVariableW(wide_name.c_str(), value.data(), size);
  return Narrow(value.c_str());
}

void SetEnv(const std::string& name, const std::optional<std::string>& value) {
  // This sets the process's environment as well as the C library's copy.
  if (const int error = _wputenv_s(Wide(name).c_str(), Wide(value.value_or("")).c_str())) {
    Fail({error, std::generic_category()}, "set", name);
  }
}

std::vector<std::string> Arguments(int /*argc*/, const char* const* /*argv*/) {
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  Require(words != nullptr, "read", "the command line");
  const LocalMemory owner(words);
  std::vector<std::string> arguments;
  for (int index = 0; index < count; ++index) arguments.push_back(Narrow(words[index]));
  return arguments;
}

std::optional<std::string> UserCacheFolder() { return GetEnv("LOCALAPPDATA"); }

std::optional<std::string> UserDataFolder() { return GetEnv("LOCALAPPDATA"); }

static std::string PathOfModule(HMODULE module) {
  std::wstring path(kLongestText, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), kLongestText));
  Require(!path.empty(), "find", "this program");
  return Narrow(path);
}

std::string ExecutablePath() { return PathOfModule(nullptr); }

std::string ModulePath() {
  HMODULE self = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<const wchar_t*>(&interrupted), &self);
  return PathOfModule(self);
}

const char* ProgramSuffix() { return ".exe"; }

bool ProcessExists(std::int64_t id) {
  const Handle process(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id)));
  return process != nullptr && WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT;
}

void LowerPriority() { SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS); }

std::int64_t ProcessId() { return GetCurrentProcessId(); }

bool IsTerminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(HandleOf(stream), &mode) && SetConsoleOutputCP(CP_UTF8) &&
         SetConsoleMode(HandleOf(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void CatchInterrupts() { SetConsoleCtrlHandler(OnInterrupt, TRUE); }

bool Interrupted() { return interrupted; }

void* FindLoadedSymbol(const char* name) { return FindSymbolIn(LoadedModules(), name); }

void* FindNextSymbol(const char* name) {
  HMODULE self = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<const wchar_t*>(&interrupted), &self);
  const std::vector<HMODULE> modules = LoadedModules();
  const auto own = std::ranges::find(modules, self);
  return own == modules.end() ? nullptr : FindSymbolIn({own + 1, modules.end()}, name);
}

void* LoadSymbol(const std::string& library, const char* name) {
  const HMODULE module = LoadLibraryW(Wide(library).c_str());
  return module == nullptr ? nullptr : FindSymbolIn({&module, 1}, name);
}

void StayLoaded() {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&interrupted), &self);
}

// Files.

namespace {

class CurrentUser {
 public:
  CurrentUser() {
    HANDLE token = nullptr;
    Require(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token), "identify", "the user");
    const Handle owner(token);
    DWORD bytes = 0;
    Require(GetTokenInformation(token, TokenUser, &storage_, sizeof(storage_), &bytes), "identify",
            "the user");
  }
  CurrentUser(const CurrentUser&) = delete;
  CurrentUser& operator=(const CurrentUser&) = delete;

  PSID Id() const { return storage_.user.User.Sid; }

  /// Administrators and the system can take over any file, so shutting them out gains nothing.
  bool Trusts(PSID other) const {
    return EqualSid(other, Id()) || IsWellKnownSid(other, WinBuiltinAdministratorsSid) ||
           IsWellKnownSid(other, WinLocalSystemSid) ||
           IsWellKnownSid(other, WinCreatorOwnerRightsSid);
  }

 private:
  struct {
    TOKEN_USER user;
    std::array<BYTE, SECURITY_MAX_SID_SIZE> room_for_id;
  } storage_{};
};

// The access rights of a new file or folder.
class Rights {
 public:
  Rights(Access access, const std::string& path) {
    if (access == Access::kDefault) return;
    wchar_t* user = nullptr;
    Require(ConvertSidToStringSidW(CurrentUser().Id(), &user), "protect", path);
    const LocalMemory owner(user);
    const std::wstring rules = L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + std::wstring(user) + L")";
    Require(ConvertStringSecurityDescriptorToSecurityDescriptorW(
                rules.c_str(), SDDL_REVISION_1, &attributes_.lpSecurityDescriptor, nullptr),
            "protect", path);
    descriptor_.reset(attributes_.lpSecurityDescriptor);
  }

  SECURITY_ATTRIBUTES* Get() { return &attributes_; }

 private:
  SECURITY_ATTRIBUTES attributes_{sizeof(SECURITY_ATTRIBUTES), nullptr, FALSE};
  LocalMemory descriptor_;
};

// A file cannot be replaced while it is open, nor opened while it is being replaced; and virus
// scanners hold new files for a moment.
template <typename Call>
void RetryWhileBusy(Call call, int attempts, std::string_view verb, const std::string& path) {
  while (!call()) {
    const DWORD code = GetLastError();
    const bool busy = code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION;
    if (!busy || --attempts == 0) FailWithCode(code, verb, path);
    Sleep(2);
  }
}

std::pair<DWORD, DWORD> AccessAndDisposition(NativeFile::Mode mode) {
  switch (mode) {
    case NativeFile::Mode::kRead:
      return {GENERIC_READ, OPEN_EXISTING};
    case NativeFile::Mode::kCreateNew:
      return {GENERIC_WRITE, CREATE_NEW};
    case NativeFile::Mode::kAppend:
      return {FILE_APPEND_DATA | SYNCHRONIZE, OPEN_ALWAYS};
    case NativeFile::Mode::kLock:
      break;
  }
  return {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS};
}

HANDLE AsHandle(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

bool WriteAll(HANDLE file, std::string_view text) {
  while (!text.empty()) {
    DWORD count = static_cast<DWORD>(std::min<std::size_t>(text.size(), 1 << 30));
    if (!WriteFile(file, text.data(), count, &count, nullptr)) return false;
    text.remove_prefix(count);
  }
  return true;
}

bool LetsOthersWrite(ACL* rules, const CurrentUser& user) {
  constexpr DWORD kWriting = FILE_ADD_FILE | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
  void* rule = nullptr;
  for (DWORD index = 0; GetAce(rules, index, &rule); ++index) {
    auto* const grant = static_cast<ACCESS_ALLOWED_ACE*>(rule);
    const bool applies = grant->Header.AceType == ACCESS_ALLOWED_ACE_TYPE &&
                         (grant->Header.AceFlags & INHERIT_ONLY_ACE) == 0;
    if (applies && (grant->Mask & kWriting) != 0 && !user.Trusts(&grant->SidStart)) return true;
  }
  return false;
}

}  // namespace

NativeFile::NativeFile(std::string path, Mode mode, Access access) : path_(std::move(path)) {
  const std::pair<DWORD, DWORD> how = AccessAndDisposition(mode);
  Rights rights(access, path_);
  const auto open = [&] {
    handle_ = reinterpret_cast<std::intptr_t>(CreateFileW(
        Wide(path_).c_str(), how.first, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
        rights.Get(), how.second, FILE_ATTRIBUTE_NORMAL, nullptr));
    return AsHandle(handle_) != INVALID_HANDLE_VALUE;
  };
  RetryWhileBusy(open, 20, "open", path_);
}

NativeFile::~NativeFile() { CloseHandle(AsHandle(handle_)); }

std::size_t NativeFile::Read(std::span<char> buffer) {
  DWORD count = 0;
  const BOOL succeeded = ::ReadFile(AsHandle(handle_), buffer.data(),
                                    static_cast<DWORD>(buffer.size()), &count, nullptr);
  Require(succeeded || GetLastError() == ERROR_BROKEN_PIPE, "read", path_);
  return count;
}

void NativeFile::Write(std::string_view text) {
  Require(WriteAll(AsHandle(handle_), text), "write", path_);
}

void NativeFile::Flush() { Require(FlushFileBuffers(AsHandle(handle_)), "write", path_); }

bool NativeFile::TryLock() {
  OVERLAPPED from_start{};
  const BOOL locked = LockFileEx(
      AsHandle(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &from_start);
  Require(locked || GetLastError() == ERROR_LOCK_VIOLATION, "lock", path_);
  return locked;
}

void RenameOver(const std::string& from, const std::string& to) {
  const auto rename = [&] {
    return MoveFileExW(Wide(from).c_str(), Wide(to).c_str(), MOVEFILE_REPLACE_EXISTING);
  };
  RetryWhileBusy(rename, 1000, "replace", to);
}

void CreateOneFolder(const std::string& path, Access access) {
  Rights rights(access, path);
  const std::wstring wide_path = Wide(path);
  const BOOL created = CreateDirectoryW(wide_path.c_str(), rights.Get());
  Require(created || GetLastError() == ERROR_ALREADY_EXISTS, "create the folder", path);
}

std::optional<std::string> WhyNotPrivate(const std::string& folder) {
  PSID owner = nullptr;
  ACL* rules = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (const DWORD code =
          GetNamedSecurityInfoW(Wide(folder).data(), SE_FILE_OBJECT,
                                OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                                nullptr, &rules, nullptr, &descriptor)) {
    return std::system_category().message(static_cast<int>(code));
  }
  const LocalMemory storage(descriptor);
  const CurrentUser user;
  if (rules == nullptr) return "every user can write to it";
  if (owner == nullptr || !user.Trusts(owner)) return "it belongs to another user";
  if (LetsOthersWrite(rules, user)) return "other users can write to it";
  return std::nullopt;
}

// Child processes.

namespace {

// As CommandLineToArgvW reads it: backslashes count double only before a quote.
std::wstring CommandLine(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char letter : argument) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\') += '"';
  }
  return Wide(line);
}

// Sorted and without regard to case, as Windows wants it.
std::wstring ChildEnvironment(const ChildOptions& options) {
  const auto before = [](const std::wstring& left, const std::wstring& right) {
    return CompareStringOrdinal(left.c_str(), -1, right.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  };
  std::map<std::wstring, std::wstring, decltype(before)> settings;
  wchar_t* const inherited = GetEnvironmentStringsW();
  for (const wchar_t* at = inherited; *at != L'\0'; at += std::wcslen(at) + 1) {
    const wchar_t* const equals = std::wcschr(at + 1, L'=');  // A name may start with one.
    if (equals != nullptr) settings[std::wstring(at, equals)] = equals + 1;
  }
  FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : options.environment) settings[Wide(name)] = Wide(value);
  std::wstring block;
  for (const auto& [name, value] : settings) block.append(name + L'=' + value) += L'\0';
  return block + L'\0';
}

struct Pipe {
  Handle reading;
  Handle writing;

  Pipe() {
    std::array<HANDLE, 2> ends{};
    Require(CreatePipe(&ends[0], &ends[1], nullptr, 1 << 16), "open", "a pipe to a child process");
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  }
};

// Null if `handle` is not open.
Handle InheritableCopy(HANDLE handle) {
  HANDLE copy = nullptr;
  if (handle != INVALID_HANDLE_VALUE) {
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
  }
  return Handle(copy);
}

Handle ErrorStream(ChildOptions::Errors errors, HANDLE output) {
  if (errors == ChildOptions::Errors::kMergeWithOutput) return InheritableCopy(output);
  if (errors == ChildOptions::Errors::kInherit) {
    if (Handle own = InheritableCopy(GetStdHandle(STD_ERROR_HANDLE))) return own;
  }
  const Handle nowhere(
      CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
  return InheritableCopy(nowhere.get());
}

// The child inherits its three streams and nothing else. With another child's pipe in its hands, it
// would keep that from ever closing.
PROCESS_INFORMATION StartSuspended(const std::vector<std::string>& arguments,
                                   const ChildOptions& options, std::array<HANDLE, 3> streams) {
  const std::string& program = arguments.at(0);
  std::wstring command_line = CommandLine(arguments);
  std::wstring environment = ChildEnvironment(options);
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<std::byte> attributes(bytes);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof(startup);
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  Require(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &bytes), "run", program);

  const DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                      EXTENDED_STARTUPINFO_PRESENT | (options.unnoticed ? CREATE_NO_WINDOW : 0);
  PROCESS_INFORMATION started{};
  const bool succeeded =
      UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                streams.data(), sizeof(streams), nullptr, nullptr) &&
      CreateProcessW(Wide(program).c_str(), command_line.data(), nullptr, nullptr, TRUE, flags,
                     environment.data(), nullptr, &startup.StartupInfo, &started);
  const DWORD code = GetLastError();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!succeeded) FailWithCode(code, "run", program);
  return started;
}

constexpr UINT kKilledExitCode = 137;  // As after SIGKILL.

}  // namespace

struct ChildProcess::Native {
  Pipe input;
  Pipe output;
  Handle job{CreateJobObjectW(nullptr, nullptr)};  // Closing it, as a crash does, kills the child.
  Handle process;
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments, const ChildOptions& options)
    : native_(std::make_unique<Native>()) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  Require(SetInformationJobObject(native_->job.get(), JobObjectExtendedLimitInformation, &limits,
                                  sizeof(limits)),
          "run", arguments.at(0));
  const Handle input = InheritableCopy(std::exchange(native_->input.reading, {}).get());
  const Handle output = InheritableCopy(std::exchange(native_->output.writing, {}).get());
  const Handle errors = ErrorStream(options.errors, output.get());
  const PROCESS_INFORMATION started =
      StartSuspended(arguments, options, {input.get(), output.get(), errors.get()});
  native_->process.reset(started.hProcess);
  const Handle thread(started.hThread);
  if (!AssignProcessToJobObject(native_->job.get(), started.hProcess)) {
    const DWORD code = GetLastError();
    TerminateProcess(started.hProcess, kKilledExitCode);
    FailWithCode(code, "run", arguments.at(0));
  }
  ResumeThread(thread.get());
}

ChildProcess::~ChildProcess() { Kill(); }

bool ChildProcess::Write(std::string_view text) {
  return WriteAll(native_->input.writing.get(), text);
}

void ChildProcess::CloseInput() { native_->input.writing.reset(); }

// An anonymous pipe cannot be waited on, only asked.
bool ChildProcess::Receive(std::chrono::milliseconds timeout) {
  const HANDLE pipe = native_->output.reading.get();
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  DWORD count = 0;
  while (true) {
    if (!PeekNamedPipe(pipe, nullptr, 0, nullptr, &count, nullptr)) return false;
    if (count > 0) break;
    if (std::chrono::steady_clock::now() >= deadline) return true;
    Sleep(1);
  }
  std::string chunk(count, '\0');
  if (!::ReadFile(pipe, chunk.data(), count, &count, nullptr)) return false;
  unread_.append(chunk, 0, count);
  return true;
}

std::optional<int> ChildProcess::Wait(std::chrono::milliseconds timeout) {
  const auto wait = static_cast<DWORD>(std::clamp<std::int64_t>(timeout.count(), 0, INFINITE - 1));
  if (WaitForSingleObject(native_->process.get(), wait) != WAIT_OBJECT_0) return std::nullopt;
  DWORD code = 0;
  GetExitCodeProcess(native_->process.get(), &code);
  return static_cast<int>(code);
}

void ChildProcess::Kill() {
  TerminateJobObject(native_->job.get(), kKilledExitCode);
  WaitForSingleObject(native_->process.get(), INFINITE);
}

std::FILE* TakeOverStandardOutput() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  // Ends a crashed process at once, where it would otherwise wait for a debugger.
  SetUnhandledExceptionFilter(
      [](EXCEPTION_POINTERS* /*crash*/) -> LONG { return EXCEPTION_EXECUTE_HANDLER; });
#ifdef _MSC_VER
  _set_abort_behavior(0, _WRITE_ABORT_MSG | _CALL_REPORTFAULT);
#endif
  std::fflush(stdout);
  const int copy = _dup(_fileno(stdout));
  std::FILE* const stream = copy < 0 ? nullptr : _fdopen(copy, "wb");
  if (stream == nullptr) Fail({errno, std::generic_category()}, "take over", "standard output");
  _setmode(copy, _O_BINARY);
  SetHandleInformation(HandleOf(stream), HANDLE_FLAG_INHERIT, 0);
  _dup2(_fileno(stderr), _fileno(stdout));
  SetStdHandle(STD_OUTPUT_HANDLE, HandleOf(stdout));
  return stream;
}

}  // namespace clgemm::platform
