#include "library/platform/files.hpp"

#include <atomic>
#include <filesystem>
#include <thread>

#include "library/platform/native.hpp"
#include "library/platform/system.hpp"

namespace clgemm::platform {
namespace {

namespace fs = std::filesystem;

fs::path ToPath(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string ToUtf8(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

// The clock tells apart containers that share a folder and a process id.
std::string UnfinishedPathFor(const std::string& path) {
  static std::atomic<int> counter{0};
  const auto ticks = std::chrono::system_clock::now().time_since_epoch().count() % 1000000000;
  return path + "." + std::to_string(ProcessId()) + "-" + std::to_string(counter++) + "-" +
         std::to_string(ticks) + std::string(kUnfinishedSuffix);
}

}  // namespace

std::string JoinPath(std::string_view folder, std::string_view name) {
  return ToUtf8(ToPath(folder) / ToPath(name));
}

std::string ParentFolder(const std::string& path) {
  const fs::path parent = ToPath(path).parent_path();
  return parent.empty() ? "." : ToUtf8(parent);
}

std::string TemporaryFolder() { return ToUtf8(fs::temp_directory_path()); }

bool Exists(const std::string& path) {
  std::error_code error;
  return fs::exists(ToPath(path), error);
}

std::string FollowLinks(const std::string& path) {
  constexpr int kMaxLinks = 16;
  fs::path target = ToPath(path);
  std::error_code error;
  for (int links = 0; links < kMaxLinks && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  return ToUtf8(target);
}

bool IsSameFile(const std::string& first, const std::string& second) {
  std::error_code error;
  const auto resolve = [&](const std::string& path) {
    const fs::path whole = fs::absolute(ToPath(FollowLinks(path)), error);
    const fs::path resolved = fs::weakly_canonical(whole, error);
    return error ? whole : resolved;
  };
  return fs::equivalent(ToPath(first), ToPath(second), error) || resolve(first) == resolve(second);
}

std::optional<std::string> ReadFile(const std::string& path, std::int64_t max_bytes) {
  const auto require_fit = [&](std::uintmax_t bytes) {
    if (bytes <= static_cast<std::uintmax_t>(max_bytes)) return;
    Fail(std::make_error_code(std::errc::file_too_large),
         "read more than " + std::to_string(max_bytes) + " bytes of", path);
  };
  std::error_code error;
  const std::uintmax_t size = fs::file_size(ToPath(path), error);
  if (!error) require_fit(size);

  try {
    NativeFile file(path, NativeFile::Mode::kRead);
    std::string contents;
    // Pipes have no size, and files may grow.
    std::vector<char> chunk(std::size_t{1} << 16);
    while (const std::size_t count = file.Read(chunk)) {
      require_fit(contents.size() + count);
      contents.append(chunk.data(), count);
    }
    return contents;
  } catch (const std::system_error& failure) {
    if (failure.code() == std::errc::no_such_file_or_directory) return std::nullopt;
    throw;
  }
}

void WriteFileAtomically(const std::string& path, std::string_view contents, Access access) {
  std::error_code error;
  const fs::file_status old = fs::status(ToPath(path), error);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    AppendToFile(path, contents);  // /dev/stdout and the like must not be replaced.
    return;
  }
  const std::string target = FollowLinks(path);
  const std::string unfinished = UnfinishedPathFor(target);
  try {
    {
      NativeFile file(unfinished, NativeFile::Mode::kCreateNew, access);
      file.Write(contents);
      file.Flush();
    }
    if (access == Access::kDefault && fs::exists(old)) {
      fs::permissions(ToPath(unfinished), old.permissions(), error);
    }
    RenameOver(unfinished, target);
  } catch (const std::system_error& failure) {
    Remove(unfinished);
    Fail(failure.code(), "write", path);
  }
}

void RequireReplaceable(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(ToPath(path), error);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status)) {
    Fail(std::make_error_code(std::errc::invalid_argument), "replace what is not a file:", path);
  }
  if ((status.permissions() & fs::perms::owner_write) == fs::perms::none) {
    Fail(std::make_error_code(std::errc::permission_denied), "replace the read-only file", path);
  }
}

void AppendToFile(const std::string& path, std::string_view text) {
  NativeFile(path, NativeFile::Mode::kAppend).Write(text);
}

void CreateFolders(const std::string& path, Access access) {
  std::error_code error;
  if (fs::is_directory(ToPath(path), error)) return;
  const std::string parent = ParentFolder(path);
  if (parent != path && !Exists(parent)) CreateFolders(parent, access);
  CreateOneFolder(path, access);
  if (!fs::is_directory(ToPath(path), error)) {
    Fail(std::make_error_code(std::errc::not_a_directory), "create the folder", path);
  }
}

bool Remove(const std::string& path) {
  std::error_code error;
  fs::remove_all(ToPath(path), error);
  return !error;
}

std::vector<FileInfo> ListFiles(const std::string& folder) {
  std::vector<FileInfo> files;
  const auto now = fs::file_time_type::clock::now();
  std::error_code error;
  for (fs::directory_iterator entry(ToPath(folder), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    const std::uintmax_t bytes = entry->file_size(gone);
    if (gone) continue;
    const fs::file_time_type written = entry->last_write_time(gone);
    if (gone) continue;
    files.push_back({ToUtf8(entry->path().filename()), static_cast<std::int64_t>(bytes),
                     std::chrono::duration_cast<std::chrono::seconds>(now - written)});
  }
  return files;
}

void Touch(const std::string& path, std::chrono::seconds age) {
  std::error_code error;
  fs::last_write_time(ToPath(path), fs::file_time_type::clock::now() - age, error);
}

FileLock::FileLock(const std::string& path, std::chrono::milliseconds patience)
    : file_(std::make_unique<NativeFile>(path, NativeFile::Mode::kLock)) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!file_->TryLock()) {
    if (std::chrono::steady_clock::now() >= deadline) {
      Fail(std::make_error_code(std::errc::timed_out), "lock", path);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

FileLock::~FileLock() = default;

}  // namespace clgemm::platform
