#include "library/compat/cblas/router.hpp"

#include <algorithm>
#include <cmath>

namespace clgemm::cblas {
namespace {

constexpr int kTrials = 3;
constexpr double kStartSeconds = 1;  // Of a GPU's driver, with a first build.
constexpr double kPatience = 5;      // The host's time, over the most that trials may lose.
constexpr double kClearWin = 0.9;

}  // namespace

double Work::HarmonicMean() const {
  double inverses = 0;
  for (const std::size_t extent : extents) inverses += 1 / static_cast<double>(extent);
  return 3 / inverses;
}

double Work::Multiplications() const {
  double product = 1;
  for (const std::size_t extent : extents) product *= static_cast<double>(extent);
  return product;
}

bool Router::IsWorthTiming(const Work& work) {
  return work.Multiplications() >= 128.0 * 128 * 128 && work.HarmonicMean() >= 64;
}

Router::Key Router::KeyOf(const Work& work) {
  return {work.routine, std::ilogb(std::round(work.HarmonicMean()))};
}

bool Router::KnowsHost(const Work& work) const { return paces_.contains(KeyOf(work)); }

bool Router::PrefersDevice(const Work& work) const {
  if (!KnowsHost(work)) return false;
  const Paces& paces = paces_.at(KeyOf(work));
  if (paces.device_calls > 0 && paces.device < kClearWin * paces.host) return true;
  return paces.device_calls < kTrials &&
         host_seconds_ + paces.host * work.Multiplications() >=
             kPatience * (kStartSeconds + std::max(lost_seconds_, 0.0));
}

void Router::LearnHostPace(const Work& work, double pace) {
  Paces& paces = paces_.try_emplace(KeyOf(work), Paces{.host = pace}).first->second;
  paces.host = std::min(paces.host, pace);
}

void Router::RecordHost(const Work& work, double seconds) {
  LearnHostPace(work, seconds / work.Multiplications());
  host_seconds_ += seconds;
}

void Router::RecordDevice(const Work& work, double seconds) {
  const double pace = seconds / work.Multiplications();
  Paces& paces = paces_.at(KeyOf(work));
  paces.device = paces.device_calls == 0 ? pace : std::min(paces.device, pace);
  paces.device_calls = std::min(paces.device_calls + 1, kTrials);
  host_seconds_ += paces.host * work.Multiplications();
  lost_seconds_ += seconds - paces.host * work.Multiplications();
}

}  // namespace clgemm::cblas
