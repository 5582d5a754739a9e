// The environment variables of libclgemm-cblas, read once, and how it tells the user of trouble.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace clgemm::cblas {

struct Settings {
  /// CLGEMM_CBLAS_THRESHOLD: the least harmonic mean of m, n and k that goes to the device. Without
  /// it, the calls' own times decide.
  std::optional<std::size_t> threshold;
  /// CLGEMM_CBLAS_MEMORY_LIMIT: bytes for the device's copies of A, B and C together.
  std::optional<std::size_t> memory_limit;
  /// CLGEMM_CBLAS_HOST_BLAS: a library to use in place of the BLAS underneath.
  std::optional<std::string> host_blas;
  /// CLGEMM_CBLAS_REPORT: print at exit where the calls ran.
  bool report = false;
  /// CLGEMM_STRICT: end the program rather than fall back from the device to the host.
  bool strict = false;
  /// Among the MPI ranks on this machine; empty if CLGEMM_DEVICE names one device by its index.
  std::optional<std::size_t> local_rank;
};

const Settings& GetSettings();

/// To standard error, because BLAS's functions have no other way to speak.
void Print(const std::string& message);

}  // namespace clgemm::cblas
