// Validates a call's epilogue. Each function throws clgemm::Error.
#pragma once

#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

/// Whether the caller has asked for anything. The next two functions are only for such an epilogue.
inline bool IsGiven(const Epilogue& epilogue) {
  return epilogue.bias != Bias::kNone || epilogue.bias_buffer != nullptr ||
         epilogue.bias_svm.pointer != nullptr || epilogue.activation != Activation::kNone ||
         epilogue.row_scales || epilogue.column_scales;
}

/// Whether its steps exist, and suit the type of C.
void CheckEpilogue(DataType output, const Epilogue& epilogue);

/// Gives the request the steps and their vectors, for a C that has elements.
void TakeEpilogue(const Call& call, const Epilogue& epilogue, Request& request);

/// Gives the request one vector of `length` elements for each of `items`.
void TakeVector(const MatrixRole& role, const Scales& vector, std::size_t length, std::size_t items,
                autogemm::Operand& operand, Request& request);

}  // namespace clgemm::runtime
