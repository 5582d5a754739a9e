// Learns from the times of a program's own calls whether the host or the device is faster.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>

namespace clgemm::cblas {

struct Work {
  std::string_view routine;              ///< As "dgemm"; static text.
  std::array<std::size_t, 3> extents{};  ///< As a GEMM's m, n and k.

  /// It is proportional to the arithmetic done for each element that is copied.
  double HarmonicMean() const;
  double Multiplications() const;
};

/// Calls of one routine whose harmonic means lie in the same octave are taken to be alike. They run
/// on the host until the program has spent so long on such calls that trying the device cannot cost
/// it much. After a few trials they run wherever they were faster. For one thread at a time.
class Router {
 public:
  /// False for calls that are over before a device has started.
  static bool IsWorthTiming(const Work& work);

  bool KnowsHost(const Work& work) const;
  bool PrefersDevice(const Work& work) const;
  /// `pace` is in seconds for each multiplication.
  void LearnHostPace(const Work& work, double pace);
  void RecordHost(const Work& work, double seconds);
  /// Only after PrefersDevice.
  void RecordDevice(const Work& work, double seconds);
  /// Puts off trials as if they had lost this much time already.
  void ExpectLoss(double seconds) { lost_seconds_ += seconds; }

  /// What all recorded calls took, or would have taken, on the host.
  double host_seconds() const { return host_seconds_; }

 private:
  /// The least seconds for each multiplication, since first calls pay for builds and allocations.
  struct Paces {
    double host = 0;
    double device = 0;
    int device_calls = 0;
  };
  using Key = std::pair<std::string_view, int>;

  static Key KeyOf(const Work& work);

  std::map<Key, Paces> paces_;
  double host_seconds_ = 0;
  double lost_seconds_ = 0;  ///< By the device, less what it gained.
};

}  // namespace clgemm::cblas
