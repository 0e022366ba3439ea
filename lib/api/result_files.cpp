#include "api/result_files.hpp"

#include <format>

#include "api/signal_files.hpp"
#include "base/error.hpp"
#include "io/entries/storage.hpp"

namespace stela {
namespace {

Format usual_format(const SolveJob& job, const SolveInput& input) {
  if (input.bundle || !needs_bundle(job).empty()) return Format::npz;
  return input.names.empty() ? Format::npy : Format::csv;
}

/// `columns` above one more row: `last`, or ones if that is absent.
Array with_row(const Array& columns, const Array& last) {
  Array longer(reshaped(columns.layout(), columns.rows() + 1, columns.cols()));
  longer.visit([&]<class T>(View<T> to) {
    for (size_t col = 0; col < to.cols; ++col) {
      const auto end =
          std::ranges::copy(columns.reals<T>().column(col), to.column(col).begin()).out;
      *end = 1;
      if (last) std::ranges::copy(last.reals<T>().column(col), end);
    }
  });
  return longer;
}

}  // namespace

std::string_view needs_bundle(const SolveJob& job) {
  if (job.trace) return "--trace";
  if (job.shard) return "--shard";
  return is_path(job.options) ? "a list of λ" : "";
}

ResultFiles::ResultFiles(const SolveJob& job, const SolveInput& input, const Layout& estimates,
                         Output& output, Output* probability)
    : job_(job),
      input_(input),
      estimates_(estimates),
      probabilities_{estimates.rows, estimates.cols, false, estimates.precision},
      format_(output_format(job.output, job.format, usual_format(job, input))),
      probability_format_(output_format(job.probability, {}, Format::npy)),
      writer_(make_writer(output, format_)),
      probability_writer_(probability != nullptr ? make_writer(*probability, probability_format_)
                                                 : nullptr) {
  if (has_intercept_row() && input.signal.size() > 1) {
    throw UsageError("the intercept has no place in an image; write .npz or .mat");
  }
}

void ResultFiles::begin_signals(Writer& writer, Format format, const std::string& name,
                                Layout layout) const {
  Shape signal = input_.signal;
  std::vector<std::string> names = input_.names;
  if (has_intercept_row()) {
    signal = {++layout.rows};
    if (!names.empty()) names.emplace_back("intercept");
  }
  if (!names.empty()) writer.name_rows(names);
  writer.begin(name, layout, stored_shape(signal, layout.cols, input_.batch_axis, format),
               job_.signals_in_rows && !holds_bundle(format));
}

void ResultFiles::begin(const std::string& suffix) {
  begin_signals(*writer_, format_, arrays_.emplace_back("x_hat" + suffix), estimates_);
  if (job_.options.intercept && is_bundle())
    waiting_intercepts_.emplace(reshaped(estimates_, 1, 0));
  if (!probability_writer_) return;
  begin_signals(*probability_writer_, probability_format_, "probability", probabilities_);
  if (is_bundle()) waiting_probabilities_.emplace(probabilities_);
}

void ResultFiles::append(const Block& block) {
  require_in_range(block.x_hat, "the estimates");
  if (block.intercept) require_in_range(block.intercept, "the intercepts");
  writer_->append(has_intercept_row() ? with_row(block.x_hat, block.intercept) : block.x_hat);
  if (waiting_intercepts_) waiting_intercepts_->append(block.intercept);
  if (!probability_writer_) return;
  probability_writer_->append(has_intercept_row() ? with_row(block.probability, {})
                                                  : block.probability);
  if (waiting_probabilities_) waiting_probabilities_->append(block.probability);
}

void ResultFiles::end(const std::string& suffix) {
  if (waiting_intercepts_) {
    const Reader row = waiting_intercepts_->reader();
    writer_->write(arrays_.emplace_back("intercept" + suffix),
                   input_.batch_axis ? row : row.shaped({1}));
  }
  if (waiting_probabilities_) {
    begin_signals(*writer_, format_, arrays_.emplace_back("probability"), probabilities_);
    writer_->append(waiting_probabilities_->reader());
  }
}

void ResultFiles::finish(const std::vector<Record>& stages) {
  if (probability_writer_) probability_writer_->finish({});
  writer_->finish(stages);
}

}  // namespace stela
