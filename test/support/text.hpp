// Assertions on messages, without the cost of compiling GoogleMock.
#pragma once

#include <gtest/gtest.h>

#include <exception>
#include <string>
#include <string_view>

namespace clgemm::test {

inline testing::AssertionResult Mentions(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in: " << text;
}

/// The message of what `action` throws.
template <typename Action>
std::string MessageOf(Action action) {
  try {
    action();
  } catch (const std::exception& failure) {
    return failure.what();
  }
  return "(nothing was thrown)";
}

}  // namespace clgemm::test
