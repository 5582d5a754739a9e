// The commands that show what a problem gets: explain and emit.
#include <fmt/core.h>

#include <stdexcept>

#include "autogemm/emit/source.hpp"
#include "clgemm/clgemm.hpp"
#include "library/opencl/devices.hpp"
#include "library/opencl/handles.hpp"
#include "library/select/selection.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/summary.hpp"

namespace clgemm::tuner {
namespace {

Explanation AskLibrary(const opencl::Device& device, const testbed::Product& product) {
  const opencl::Context context = opencl::CreateContext(device.id);
  const opencl::Queue queue = opencl::CreateQueue(context.get(), device.id);
  Explanation explanation = Explain(queue.get(), product.ToCall(), product.ToOptions());
  ReleaseContext(context.get());
  return explanation;
}

}  // namespace

int ExplainProblem(const Arguments& arguments) {
  const testbed::Product product = ProductOf(arguments);
  const opencl::Device device = opencl::ChooseDevice(arguments.device);
  const autogemm::Problem problem = Space(device.traits).ProblemOf(product);
  const Explanation explanation = AskLibrary(device, product);
  const database::Tunings tunings = database::LoadTunings(device.traits);
  const select::Choice choice = select::BestVariant(device.traits, problem, tunings);
  const bool has_entry = choice.entry != nullptr && ToString(choice.variant) == explanation.variant;
  const Json entry = has_entry ? Json(ToString(choice.entry->key)) : Json();
  const Json file = has_entry ? Json(choice.table->File()) : Json();
  const Json gflops = Measured(has_entry ? Gflops(choice.entry->key, choice.entry->seconds) : 0);
  const std::string name = ToString(database::KeyOf(problem));
  if (arguments.json) {
    Print(Dump({{"device", device.traits.name},
                {"problem", name},
                {"variant", explanation.variant},
                {"reason", explanation.reason},
                {"entry", entry},
                {"file", file},
                {"entry_gflops", gflops},
                {"launches", explanation.launches},
                {"workspace_bytes", explanation.workspace_bytes},
                {"ladder", explanation.ladder},
                {"notes", tunings.problems}}));
    return kSuccess;
  }
  for (const std::string& note : tunings.problems) PrintError(note);
  Print(fmt::format("Device:  {}\nProblem: {}, column-major\nVariant: {}\nWhy:     {}",
                    ToText(device.traits.name), name, explanation.variant, explanation.reason));
  if (has_entry) {
    Print(fmt::format("Entry:   {}, measured at {} GFLOP/s\nFile:    {}", ToText(entry),
                      ToText(gflops), ToText(file)));
  }
  Print(fmt::format("Plan:    {}, {} bytes of scratch\nLadder:",
                    Counted(static_cast<std::int64_t>(explanation.launches), "launch", "launches"),
                    explanation.workspace_bytes));
  for (std::size_t index = 0; index < explanation.ladder.size(); ++index) {
    Print(fmt::format("  {}. {}", index + 1, explanation.ladder[index]));
  }
  return kSuccess;
}

int EmitSources(const Arguments& arguments) {
  const opencl::Device device = opencl::ChooseDevice(arguments.device);
  const Space space(device.traits);
  const testbed::Product product = ProductOf(arguments);
  const autogemm::Problem problem = space.ProblemOf(product);
  const autogemm::Variant variant = autogemm::ParseVariant(
      arguments.variant.empty() ? AskLibrary(device, product).variant : arguments.variant);
  const std::optional<Work> work = space.WorkOf(problem, variant);
  if (!work) {
    throw std::invalid_argument(fmt::format(
        "{} cannot run this problem on {}: {}", ToString(variant), device.traits.name,
        variant.Refuses(device.traits, problem).value_or("it needs more scratch than there is")));
  }
  Json programs;
  for (const autogemm::KernelSpec& kernel : work->kernels) {
    const std::string source = autogemm::EmitSource(kernel);
    programs += {{"entry", kernel.source->entry}, {"options", kernel.options}, {"source", source}};
    if (arguments.json) continue;
    Print(fmt::format("// Program {} of {} for: {}\n// Kernel: {}\n// Options: {}\n{}",
                      programs.size(), work->kernels.size(), ToString(variant),
                      kernel.source->entry, kernel.options, source));
  }
  if (arguments.json) Print(Dump({{"variant", ToString(variant)}, {"programs", programs}}));
  return kSuccess;
}

}  // namespace clgemm::tuner
