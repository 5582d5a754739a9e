// Random problems that tend to share their kernels: a Style fixes what goes into a kernel's source,
// and leaves sizes, placement, layout and scalars to chance.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "library/testbed/product.hpp"
#include "library/testbed/random.hpp"
#include "test/correctness/subject.hpp"

namespace clgemm::test {

/// Deals choices like cards from shuffled packs, one pack for each call of Deal. Dealers with one
/// seed and successive turns so cover all choices of a pack in as few turns as it has cards.
class Dealer {
 public:
  Dealer(std::uint64_t seed, std::uint64_t turn) : seeds_(seed), turn_(turn) {}

  template <typename T>
  T Deal(std::vector<T> pack) {
    testbed::Random(seeds_.Bits() + turn_ / pack.size()).Shuffle(pack);
    return pack[turn_ % pack.size()];
  }

 private:
  testbed::Random seeds_;
  std::uint64_t turn_;
};

/// Sizes, in relation to a family's footprint.
enum class Size {
  kEdges,         ///< One or two tiles, exactly or give or take a little.
  kSeveralTiles,  ///< Enough to walk bands of tiles and to wrap the pipeline several times.
  kThin,          ///< Some extents are 1 or little more.
  kDeep,          ///< Few tiles and a long k, which invites split-K.
  kLarge,         ///< As large as Settings::max_work allows: several waves on a GPU.
};

struct Style {
  /// All but the shape and the operands' placement.
  autogemm::Problem problem;
  /// What divides the leading dimension, offset and stride of A, of B and of C.
  std::array<std::int64_t, 3> placement_granules{};
  /// What divides m, n and k.
  std::array<std::int64_t, 3> extent_granules{};
  bool has_bias_stride = false;
};

Style DealStyle(const Subject& subject, Dealer& dealer, testbed::Random& random);

autogemm::Problem RandomProblem(const Style& style, Size size, const autogemm::Shape& footprint,
                                testbed::Random& random);

/// A call that canonicalises to `problem`, in either layout and with random scalars. Alpha is 0
/// only for some items of a listed batch.
testbed::Product RandomProduct(const autogemm::Problem& problem, testbed::Random& random);

}  // namespace clgemm::test
