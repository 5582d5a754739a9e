// The process and its surroundings. All text is UTF-8, on Windows too.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace clgemm::platform {

/// Empty if the variable is unset or holds no text.
std::optional<std::string> GetEnv(const std::string& name);

/// Unsets the variable if `value` is empty. Not safe while other threads read the environment.
void SetEnv(const std::string& name, const std::optional<std::string>& value);

/// 1, on, yes and true, or 0, off, no and false, in any letter case. Empty for other text.
std::optional<bool> ParseSwitch(const std::string& text);

/// Text that is no switch counts as unset.
bool GetEnvFlag(const std::string& name, bool if_unset);

/// A count of bytes with an optional K, M or G (powers of 1024), as in "512M" or "2 GiB".
std::optional<std::int64_t> ParseByteCount(const std::string& text);

/// main's arguments, with the program's name. On Windows, where argv is lossy, it is ignored.
std::vector<std::string> Arguments(int argc, const char* const* argv);

/// $XDG_CACHE_HOME or ~/.cache, and $XDG_DATA_HOME or ~/.local/share; on Windows both are
/// %LOCALAPPDATA%. Empty if the user has no home.
std::optional<std::string> UserCacheFolder();
std::optional<std::string> UserDataFolder();

/// Throws std::system_error.
std::string ExecutablePath();

/// The shared library or program that holds the calling code. Throws std::system_error.
std::string ModulePath();

/// ".exe" on Windows, else empty.
const char* ProgramSuffix();

std::int64_t ProcessId();
bool ProcessExists(std::int64_t id);

/// Lets other processes go first. Call it before any thread is started.
void LowerPriority();

/// On Windows, also sets a console up for UTF-8 and escape sequences.
bool IsTerminal(std::FILE* stream);

/// Makes Ctrl-C and SIGTERM set the flag that Interrupted() reads; a second one ends the process.
void CatchInterrupts();
bool Interrupted();

/// A function or variable exported by a library that is already loaded, or null.
void* FindLoadedSymbol(const char* name);

/// Like FindLoadedSymbol, but never one of the calling library or of those loaded before it: the
/// definition that a preloaded library stands in front of.
void* FindNextSymbol(const char* name);

/// Loads a library for the rest of the process's life. Null if it or the symbol is missing.
void* LoadSymbol(const std::string& library, const char* name);

/// Keeps the calling library loaded for the rest of the process's life.
void StayLoaded();

}  // namespace clgemm::platform
