// All that the host knows about an activation. activation.cl is the kernels' half.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "clgemm/types.hpp"

namespace clgemm::autogemm {

struct ActivationFunction {
  double (*apply)(double x);
  bool is_exact;  ///< It rounds nothing, so integers can take it too.
};

inline double TanhGelu(double x) {
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
}

/// In the order of Activation. A call with an enumerator that has no row is refused.
inline constexpr std::array kActivations = {
    ActivationFunction{[](double x) { return x; }, true},
    ActivationFunction{[](double x) { return x < 0 ? 0 : x; }, true},
    ActivationFunction{[](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }, false},
    ActivationFunction{[](double x) { return x / (1 + std::exp(-x)); }, false},
    ActivationFunction{TanhGelu, false}};

constexpr const ActivationFunction& FunctionOf(Activation activation) {
  return kActivations[static_cast<std::size_t>(activation)];
}

}  // namespace clgemm::autogemm
