#include "library/runtime/prepare/backlog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <thread>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/runtime/prepare/helper_protocol.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

constexpr std::size_t kOrdersPerDevice = 1024;

// The helper's time is cheap and its results serve later runs too, so it starts on a build once the
// program has lost this share of the build's time.
constexpr double kLossThatStartsHelper = 0.005;

constexpr double kMostUrgent = 1e9;
constexpr std::chrono::milliseconds kPauseBetweenReads{2};

// Something else may have killed the helper once. A second time, it is the helper's own fault.
constexpr int kDeathsBeforeBlame = 2;

std::string HelperPath(const Settings& settings) {
  if (!settings.helper_path.empty()) return settings.helper_path;
  return platform::JoinPath(platform::ParentFolder(platform::ModulePath()), "clgemm-helper") +
         platform::ProgramSuffix();
}

}  // namespace

Backlog::Backlog(Compiler& compiler, int index_in_platform)
    : compiler_(compiler), index_in_platform_(index_in_platform), orders_(kOrdersPerDevice) {}

std::size_t Backlog::KernelsHash::operator()(
    const std::vector<autogemm::KernelSpec>& kernels) const {
  std::size_t hash = 0;
  for (const autogemm::KernelSpec& kernel : kernels) hash += autogemm::KernelSpecHash()(kernel);
  return hash;
}

std::shared_ptr<Order> Backlog::OrderFor(const autogemm::Problem& problem, const select::Rung& rung,
                                         bool prove) {
  return OrderFor(rung.Kernels(), prove, [&] { return EncodeJob(problem, rung, prove); });
}

std::shared_ptr<Order> Backlog::OrderFor(std::vector<autogemm::KernelSpec> kernels, bool prove,
                                         const std::function<std::string()>& job) {
  std::unique_lock lock(mutex_);
  if (const auto* known = orders_.Find(kernels)) return *known;
  lock.unlock();

  const Compiler::Survey survey = compiler_.LookUp(kernels, prove);
  auto order = std::make_shared<Order>();
  order->failed = survey.failure.has_value();
  order->settled = survey.IsSettled();
  order->key = survey.key;
  order->kernels = kernels;
  order->prove = prove;
  order->job = job();
  order->build_seconds = survey.seconds_to_build;

  lock.lock();
  if (const auto* rival = orders_.Find(kernels)) return *rival;
  return orders_.Insert(std::move(kernels), std::move(order));
}

bool Backlog::ChargeLoss(const std::shared_ptr<Order>& order, double seconds,
                         const Settings& settings) {
  std::unique_lock lock(mutex_);
  if (helper_ != nullptr && Clock::now() >= next_read_) ReadReplies();
  if (order->settled) return true;
  const double lost = order->lost_seconds += seconds;
  const double urgency = lost / order->build_seconds;
  if (urgency < kLossThatStartsHelper) return false;
  if (!Send(order, urgency, settings)) return urgency >= 1;

  // A long call is better off waiting. So is a program that leaves the helper no idle core.
  const bool shares_cores = compiler_.Device().kind == autogemm::DeviceKind::kCpu;
  if (seconds >= order->build_seconds ||
      (shares_cores && lost - order->waited_seconds >= order->build_seconds)) {
    lock.unlock();
    Await(order, std::min(lost, LongestWait(settings)), settings);
  }
  return order->settled;
}

void Backlog::Await(const std::shared_ptr<Order>& order, double seconds, const Settings& settings) {
  std::unique_lock lock(mutex_);
  while (!order->settled && order->waited_seconds < seconds && Send(order, kMostUrgent, settings)) {
    const Clock::time_point start = Clock::now();
    lock.unlock();
    std::this_thread::sleep_for(kPauseBetweenReads);
    lock.lock();
    const Clock::time_point counted = std::exchange(order->waited_until, Clock::now());
    order->waited_seconds +=
        std::chrono::duration<double>(order->waited_until - std::max(start, counted)).count();
    if (helper_ != nullptr) ReadReplies();
  }
}

// False if no helper will build it.
bool Backlog::Send(const std::shared_ptr<Order>& order, double urgency, const Settings& settings) {
  if (order->beyond_helper) return false;
  if (urgency < 2 * order->urgency_sent) return true;
  if (helper_ != nullptr) ReadReplies();
  if (order->settled) return true;
  if (helper_ == nullptr) StartHelper(settings);
  if (helper_ == nullptr) return false;
  if (helper_->Write(fmt::format("{} {:.9f} {}\n", order->key.digest, urgency, order->job))) {
    order->urgency_sent = urgency;
    sent_[order->key.digest] = order;
  } else {
    DropHelper();
  }
  return true;
}

bool Backlog::MayHaveHelper(const Settings& settings) const {
  return settings.helper && failed_starts_ < kDeathsBeforeBlame &&
         platform::Exists(HelperPath(settings)) && compiler_.DiskIsWritable();
}

void Backlog::StartHelper(const Settings& settings) {
  if (!settings.helper || failed_starts_ >= kDeathsBeforeBlame) return;
  if (!compiler_.DiskIsWritable()) {
    failed_starts_ = kDeathsBeforeBlame;
    return;
  }
  helpers_parent_ = platform::ProcessId();
  helper_is_ready_ = false;
  try {
    helper_ = std::make_unique<platform::ChildProcess>(
        std::vector{HelperPath(settings), std::to_string(helpers_parent_),
                    cache::DeviceKey(compiler_.Device()).digest, std::to_string(index_in_platform_),
                    std::to_string(compiler_.Device().compute_units),
                    std::to_string(settings.build_timeout_seconds)},
        platform::ChildOptions{.environment = {{"CLGEMM_CACHE_DIR", compiler_.Disk().Folder()}},
                               .errors = platform::ChildOptions::Errors::kDiscard,
                               .unnoticed = true});
  } catch (const std::system_error& failure) {
    failed_starts_ = kDeathsBeforeBlame;
    Log(LogLevel::kWarning, fmt::format("kernels are built in this process: {}", failure.what()));
  }
}

void Backlog::ReadReplies() {
  using Status = platform::ChildProcess::ReadStatus;
  if (platform::ProcessId() != helpers_parent_) {  // A forked child gets a helper of its own.
    started_ = nullptr;
    helper_is_ready_ = true;
    return DropHelper();
  }
  next_read_ = Clock::now() + kPauseBetweenReads;
  std::string line;
  Status status = Status::kLine;
  while ((status = helper_->ReadLine(line, {})) == Status::kLine) {
    if (line.starts_with("ready")) helper_is_ready_ = true;
    const auto found = sent_.find(line.substr(line.find(' ') + 1));
    if (found == sent_.end()) continue;
    const std::shared_ptr<Order> order = found->second;
    started_ = line.starts_with("started") ? order : nullptr;
    if (started_ != nullptr) continue;
    sent_.erase(found);
    if (line.starts_with("hung")) {
      Refuse(*order, "hung");
    } else if (const auto survey = compiler_.LookUp(order->kernels, order->prove);
               survey.IsSettled()) {
      order->failed = survey.failure.has_value();
      order->settled = true;
      ++arrivals;
      compiler_.Disk().ForgetAbandonedBuild(compiler_.Device(), order->key);
    } else {
      order->beyond_helper = true;
    }
  }
  if (status == Status::kClosed) DropHelper();
}

// Its orders go to the next helper, when calls need them again.
void Backlog::DropHelper() {
  helper_.reset();
  if (!helper_is_ready_ && ++failed_starts_ == kDeathsBeforeBlame) {
    Log(LogLevel::kWarning, "kernels are built in this process: the helper cannot use the device");
  }
  if (started_ != nullptr && ++started_->crashes >= kDeathsBeforeBlame)
    Refuse(*started_, "crashed");
  started_ = nullptr;
  for (const auto& [digest, order] : std::exchange(sent_, {})) order->urgency_sent = 0;
}

void Backlog::Refuse(Order& order, const char* fault) {
  compiler_.StoreRefusal(
      order.key,
      {CL_BUILD_PROGRAM_FAILURE,
       fmt::format("the driver {} in the helper process while it built or proved this", fault),
       compiler_.LabelOf(order.kernels.front())});
  order.settled = order.failed = true;
}

}  // namespace clgemm::runtime
