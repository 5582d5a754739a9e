// Eight threads make mixed calls while contexts come and go; every result must be right and memory
// must stay flat. CLGEMM_TEST_SOAK sets the number of calls: the full soak has 100000, and with
// them 200 contexts.
#include <atomic>
#include <cstdio>
#include <deque>
#include <fstream>
#include <span>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "library/platform/system.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

using Soak = DriverTest;

constexpr int kSoakThreads = 8;
constexpr int kCallsPerContext = 500;
constexpr int kDefaultCalls = 4000;
// Only by then has the library reached the number of contexts that it keeps.
constexpr int kSettlingContexts = 40;

// Of many shapes, but few kernels.
std::vector<std::pair<testbed::Product, std::string>> MixedCalls(testbed::Random& random) {
  std::vector<std::pair<testbed::Product, std::string>> calls;
  for (int index = 0; index < 6; ++index) {
    testbed::Product product = DeepProduct();
    product.call.m += 2 * random.Between(0, 8);
    product.call.n += 2 * random.Between(0, 8);
    product.call.layout = random.Pick({Layout::kRowMajor, Layout::kColumnMajor});
    product.call.batch_count = random.Between(1, 2);
    testbed::MakeDense(product.call);
    calls.emplace_back(product, kSplitVariant);
  }
  testbed::Product scaling = UsualProduct();
  scaling.call.alpha = 0;
  testbed::Product listed = DeepProduct();
  listed.call.batch_count = 2;
  listed.items = {{.alpha = random.Normal()}, {.alpha = 1, .beta = 2, .c_offset = 19 * 13}};
  calls.insert(calls.end(), {{UsualProduct(), "default"},
                             {DeepProduct(), ""},
                             {DenseProduct(DataType::kHalf, 8, 8, 64), "default"},
                             {scaling, ""},
                             {listed, kSplitVariant}});
  return calls;
}

// Returns how many calls were wrong.
int MakeCalls(const TestDevice& device, int count, std::uint64_t seed) {
  testbed::Random random(seed);
  const opencl::Queue queue = opencl::CreateQueue(device.context.get(), device.id);
  std::deque<Staged> staged;
  for (const auto& [product, variant] : MixedCalls(random)) {
    staged.emplace_back(queue.get(), product, random.Bits()).options.variant = variant;
  }
  // The same plan gives the same bits, which are quicker to compare than to check.
  std::vector<testbed::Array> checked(staged.size());
  int wrong = 0;
  for (int call = 0; call < count; ++call) {
    const std::size_t index = random.Between(0, staged.size() - 1);
    Staged& chosen = staged[index];
    cl_event event = nullptr;
    chosen.options.event = random.Chance(0.3) ? &event : nullptr;
    chosen.Reset();
    const std::optional<Error> error = chosen.TryRun();
    const opencl::Event owner(event);
    EXPECT_FALSE(error) << error->what();
    testbed::Array c = chosen.buffers.ReadC();
    if (std::ranges::equal(c.bytes(), checked[index].bytes())) continue;
    if (chosen.IsRight()) {
      checked[index] = std::move(c);
    } else {
      ++wrong;
    }
  }
  return wrong;
}

// In mebibytes, and 0 where the system does not say.
struct Memory {
  double resident = 0;  ///< Swings with the pages that the driver has just touched.
  double heap = 0;
};

Memory MemoryInUse() {
  Memory memory;
#ifdef __GLIBC__
  malloc_trim(0);  // Its arenas hoard what hundreds of threads have freed.
  const struct mallinfo2 heap = mallinfo2();
  memory.heap = static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
#endif
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmRSS:")) memory.resident = std::stod(line.substr(6)) / 1024;
  }
  return memory;
}

Memory Mean(std::span<const Memory> samples) {
  Memory mean;
  for (const Memory& sample : samples) {
    mean.resident += sample.resident / static_cast<double>(samples.size());
    mean.heap += sample.heap / static_cast<double>(samples.size());
  }
  return mean;
}

void ExpectFlat(std::span<const Memory> samples) {
  const Memory early = Mean(samples.first(samples.size() / 3));
  const Memory late = Mean(samples.last(samples.size() / 3));
  std::printf("MiB early and late: %.0f and %.0f resident, %.0f and %.0f on the heap\n",
              early.resident, late.resident, early.heap, late.heap);
  EXPECT_LE(late.resident, 1.1 * early.resident);
  EXPECT_LE(late.heap, 1.02 * early.heap);
}

TEST_F(Soak, RightResultsAndFlatMemory) {
  const int calls =
      std::stoi(platform::GetEnv("CLGEMM_TEST_SOAK").value_or(std::to_string(kDefaultCalls)));
  const int contexts = std::max(calls / kCallsPerContext, 1);
#ifdef __GLIBC__
  // Left to adapt, malloc moves PoCL's large and mostly untouched blocks onto pages in use.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
#endif
  SetStrict(true);
  SetLogCallback({});
  std::atomic<int> wrong = 0;
  // PoCL 3 can abort if a kernel's largest launch so far overlaps another; see docs/platforms.md.
  if (Device().traits.IsPocl()) {
    for (std::uint64_t seed = 0; seed < kSoakThreads; ++seed) {
      wrong += MakeCalls(Device(), kCallsPerContext / kSoakThreads, seed);
    }
    ReleaseContext(Device().context.get());
  }
  std::vector<Memory> memory;
  int most_references = 0;
  for (int round = 0; round < contexts; ++round) {
    const TestDevice device;
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < kSoakThreads; ++thread) {
      const int share = (kCallsPerContext + thread) / kSoakThreads;
      threads.emplace_back([&, share, seed = round * kSoakThreads + thread] {
        wrong += MakeCalls(device, share, static_cast<std::uint64_t>(seed));
      });
    }
    threads.clear();
    // The others are forgotten, as most programs would.
    if (round % 2 == 0) ReleaseContext(device.context.get());
    memory.push_back(MemoryInUse());
    most_references = std::max(most_references, TheDriver().HeldReferences()["context"]);
  }
  std::printf("%d calls, %d contexts, at most %d held\n", contexts * kCallsPerContext, contexts,
              most_references);
  EXPECT_EQ(wrong, 0);
  EXPECT_LE(most_references, 16 + 2);  // The library's, this round's and the fixture's.
  if (contexts >= kSettlingContexts + 24) ExpectFlat(std::span(memory).subspan(kSettlingContexts));
}

}  // namespace
}  // namespace clgemm::test
