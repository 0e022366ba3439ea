#include "api/report.hpp"

#include <array>

#include "api/stages.hpp"
#include "base/threads.hpp"
#include "io/format.hpp"

namespace stela {
namespace {

std::string status_name(Status status) {
  constexpr std::array names{"unconverged", "converged", "completed", "unfamiliar", "diverged"};
  return names.at(static_cast<size_t>(status));
}

}  // namespace

Report::Report(const std::string& path, const std::vector<std::string>& inputs)
    : per_signal_(format_of_extension(path) == Format::csv),
      output_(path, inputs),
      table_(output_, per_signal_ ? TableFormat::csv : TableFormat::json) {}

void Report::add_signals(size_t first, std::span<const Outcome> outcomes) {
  if (!per_signal_) return;
  for (const Outcome& outcome : outcomes) {
    table_.append({{"signal", integer(first++)},
                   {"method", std::string(outcome.method)},
                   {"lambda", outcome.lambda},
                   {"iterations", integer(outcome.iterations)},
                   {"gap", outcome.gap},
                   {"status", status_name(outcome.status)},
                   {"noise", outcome.noise}});
  }
}

void Report::add_summary(Record settings, const Summary& summary, double seconds) {
  if (per_signal_) return;
  const auto count = static_cast<double>(summary.count);
  record_counts(summary, settings);
  if (const std::string chosen = chosen_method(settings); !chosen.empty()) {
    settings.set("chosen", chosen);
  }
  copy_fields({{"iterations_mean", static_cast<double>(summary.iterations) / count},
               {"iterations_max", integer(summary.most_iterations)},
               {"gap_max", summary.worst_gap},
               {"seconds", seconds},
               {"signals_per_second", count / seconds},
               {"threads", integer(threads())}},
              settings);
  table_.append(settings);
}

void Report::commit() {
  table_.finish();
  output_.commit();
}

}  // namespace stela
