#include "test/driver/fixture.hpp"

#include "library/database/writer.hpp"

namespace clgemm::test {

void DriverTest::SetUp() {
  references_before_ = TheDriver().HeldReferences();
  device_ = std::make_unique<TestDevice>();
  SetStrict(false);
  SetProveKernels(true);
  SetWaitForKernels(true);
  SetScratchLimit(std::size_t{256} << 20);
  SetLogCallback([this](LogLevel level, const std::string& message) {
    const std::scoped_lock lock(log_mutex_);
    log_[level] += message + '\n';
  });
  Tune(UsualProduct(), kSplitVariant);
  Tune(DeepProduct(), kSplitVariant);
  ReleaseAll();
}

void DriverTest::TearDown() {
  if (device_ == nullptr) return;
  Behave();
  clFinish(Queue());
  SetLogCallback({});
  ReleaseAll();
  device_.reset();
  EXPECT_EQ(TheDriver().HeldReferences(), references_before_);
}

void DriverTest::Tune(const testbed::Product& product, const std::string& variant) const {
  const auto size = [](std::size_t extent) { return static_cast<std::int64_t>(extent); };
  const Call& call = product.call;
  const database::Entry entry{
      {.type = call.input,
       .shape = {size(call.m), size(call.n), size(call.k), size(call.batch_count)}},
      autogemm::ParseVariant(variant),
      1e-5};
  database::StoreEntries(folder_.Path("tuning.json"), database::DeviceOf(device_->traits),
                         {&entry, 1});
}

std::string DriverTest::TakeLog(LogLevel level) {
  const std::scoped_lock lock(log_mutex_);
  return std::exchange(log_[level], {});
}

void DriverTest::Refuse(cl_int status, std::function<bool(const DriverCall&)> matches) {
  TheDriver().SetFaults({.refuse = [status, matches = std::move(matches)](const DriverCall& call) {
    return matches(call) ? status : CL_SUCCESS;
  }});
}

}  // namespace clgemm::test
