#include "bench/programs/streams.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "library/testbed/random.hpp"

namespace clgemm::bench {
namespace {

using std::size_t;
constexpr Transpose kN = Transpose::kNo;
constexpr Transpose kT = Transpose::kYes;

/// Appends a dense product, which the caller may then place.
Call& Add(Stream& stream, DataType type, Transpose transpose_a, Transpose transpose_b, size_t m,
          size_t n, size_t k, size_t batch = 1) {
  Call& call = stream.emplace_back().call;
  call = {.input = type,
          .output = type,
          .transpose_a = transpose_a,
          .transpose_b = transpose_b,
          .m = m,
          .n = n,
          .k = k,
          .batch_count = batch};
  testbed::MakeDense(call);
  return call;
}

struct Layer {
  size_t heads;
  size_t head_width;
  size_t hidden_width;
  size_t longest_context;
};

/// One pass of `tokens` through the layer, which attend to `context` cached keys and values. The
/// weights and the cache lie one after the other in A, so that no call finds another's in a cache.
void AddLayer(Stream& stream, DataType type, const Layer& layer, size_t tokens, size_t context) {
  const size_t width = layer.heads * layer.head_width;
  size_t next_offset = 0;
  const auto linear = [&](size_t outputs, size_t inputs) {
    Add(stream, type, kT, kN, outputs, tokens, inputs).a.offset = next_offset;
    next_offset += outputs * inputs;
  };
  const auto attend = [&](Transpose transpose, size_t m, size_t k) {
    Matrix<void>& cache = Add(stream, type, transpose, kN, m, tokens, k, layer.heads).a;
    cache.offset = next_offset;
    cache.stride = layer.head_width * layer.longest_context;
    next_offset += layer.heads * cache.stride;
  };
  linear(3 * width, width);
  attend(kT, context, layer.head_width);
  attend(kN, layer.head_width, context);
  linear(width, width);
  linear(2 * layer.hidden_width, width);
  linear(width, layer.hidden_width);
}

Program Transformer(DataType type, const Layer& layer, int prompts, std::uint64_t seed) {
  testbed::Random random(seed);
  Stream stream;
  for (int prompt = 0; prompt < prompts; ++prompt) {
    const size_t tokens = random.LogUniform(16, layer.longest_context);
    AddLayer(stream, type, layer, tokens, tokens);
  }
  return {"transformer", stream};
}

Program Decoding(DataType type, const Layer& layer, size_t prompt, size_t tokens) {
  Stream stream;
  for (size_t token = 1; token <= tokens; ++token) AddLayer(stream, type, layer, 1, prompt + token);
  return {"decoding", stream};
}

/// The products of ResNet-18's convolutions: forward, then backward for weights and inputs.
Program Training(size_t images, size_t image_edge) {
  struct Convolution {
    size_t pixels, inputs, outputs;
  };
  const auto pixels = [&](size_t stride) {
    return images * (image_edge / stride) * (image_edge / stride);
  };
  std::vector<Convolution> network = {{pixels(2), 3 * 7 * 7, 64}};
  for (size_t stride = 4, channels = 64; channels <= 512; stride *= 2, channels *= 2) {
    const size_t before = std::max<size_t>(channels / 2, 64);
    network.push_back({pixels(stride), before * 3 * 3, channels});
    if (before != channels) network.push_back({pixels(stride), before, channels});
    network.insert(network.end(), 3, {pixels(stride), channels * 3 * 3, channels});
  }
  network.push_back({images, 512, 1000});

  Stream stream;
  for (const auto& [rows, inputs, outputs] : network) {
    Add(stream, DataType::kFloat, kN, kN, rows, outputs, inputs);
  }
  for (size_t layer = network.size(); layer-- > 0;) {
    const auto& [rows, inputs, outputs] = network[layer];
    Add(stream, DataType::kFloat, kT, kN, inputs, outputs, rows);
    if (layer > 0) Add(stream, DataType::kFloat, kN, kT, rows, inputs, outputs);
  }
  return {"training", stream};
}

/// Each step updates the rest of the matrix in place, from two packed panels.
Program Lu(size_t order, size_t panel) {
  Stream stream;
  for (size_t done = panel; done < order; done += panel) {
    Call& call = Add(stream, DataType::kDouble, kN, kN, order - done, order - done, panel);
    call.beta = 1;
    call.c = {.ld = order, .offset = done * order + done};
  }
  return {"lu", stream};
}

}  // namespace

std::vector<Program> BuiltInPrograms(bool on_gpu, std::uint64_t seed) {
  if (on_gpu) {
    constexpr Layer kLlama{32, 128, 11008, 2048};
    return {Transformer(DataType::kHalf, kLlama, 200, seed),
            Decoding(DataType::kHalf, kLlama, 256, 512),
            Transformer(DataType::kFloat, kLlama, 200, seed), Training(8, 224), Lu(15360, 256)};
  }
  constexpr Layer kSmall{8, 64, 1376, 128};
  return {Transformer(DataType::kFloat, kSmall, 16, seed),
          Decoding(DataType::kFloat, kSmall, 32, 32), Training(2, 64), Lu(1536, 64)};
}

Stream NewShapes(std::size_t count, std::uint64_t seed) {
  testbed::Random random(seed);
  const auto extent = [&] { return random.LogUniform(8, 256); };
  std::set<std::array<size_t, 3>> seen;
  Stream stream;
  while (stream.size() < count) {
    const auto [shape, is_new] = seen.insert({extent(), extent(), extent()});
    if (is_new) Add(stream, DataType::kFloat, kN, kN, (*shape)[0], (*shape)[1], (*shape)[2]);
  }
  return stream;
}

Stream Interleave(const std::vector<CountedCall>& rows) {
  double total = 0;
  for (const CountedCall& row : rows) total += static_cast<double>(row.count);
  const double scale = std::min(1.0, kMostRecordedCalls / std::max(total, 1.0));
  std::vector<CountedCall> waiting = rows;
  for (CountedCall& row : waiting) {
    row.count = static_cast<std::int64_t>(static_cast<double>(row.count) * scale);
  }
  Stream stream;
  while (!waiting.empty()) {
    for (CountedCall& row : waiting) {
      stream.push_back(row.product);
      --row.count;
    }
    std::erase_if(waiting, [](const CountedCall& row) { return row.count <= 0; });
  }
  return stream;
}

}  // namespace clgemm::bench
