#include "api/generate.hpp"

#include <cfloat>
#include <format>

#include "api/blocks.hpp"
#include "api/methods.hpp"
#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"
#include "io/operator_file.hpp"
#include "synth/signals.hpp"

namespace stela {
namespace {

/// The signals of a job, drawn or given, which can be produced again for any block.
struct Signals {
  SignalSource source;
  Reader given;
  Layout x;
  Layout b;

  void read(Block& block) const {
    block.x = read_signals(given, block.first, block.count, x.complex).as(x.precision, x.complex);
  }

  void draw(Block& block) const {
    if (given) return;
    block.x = Array(Layout{x.rows, block.count, x.complex, x.precision});
    source.draw_signals(block.first, block.x);
  }

  /// Drawn signals are measured while they are in the cache, and not kept.
  void measure(Block& block) const {
    block.b = Array(Layout{b.rows, block.count, b.complex, b.precision});
    parallel_blocks(block.count, 32, [&](size_t at, size_t count) {
      Block tile{.first = block.first + at, .count = count, .x = block.x.columns(at, count)};
      draw(tile);
      source.measure(tile.first, tile.x, block.b.columns(at, count));
      require_in_range(block.b.columns(at, count), "the measurements");
    });
  }
};

/// An overflow shows in the measurements, but an underflow would not.
void require_single_range(const Operator& a) {
  const double largest = std::ranges::max(a.scales());
  if (largest == 0 || largest > FLT_MIN / FLT_EPSILON) return;
  throw Error("the measurements underflow float32; scale the data up, or use --precision f64");
}

Signals open_signals(DataJob& job, const Reader& a, std::uint64_t seed) {
  Reader given;
  if (!job.signals.empty()) {
    given = signals_of(open_input(job.signals), "x", job.signals_in_rows, signal_length(a));
  }
  const size_t count = given ? given.cols() : job.count;
  const bool complex = job.complex || a.layout().complex || given.layout().complex;
  job.model.joint = group_size(job.model.joint, count);
  const Operator dictionary = read_operator(a, complex);
  if (job.precision == Precision::f32) require_single_range(dictionary);
  return {SignalSource(dictionary, job.model, seed, Stream::data), given,
          Layout{a.cols(), count, complex, job.precision},
          Layout{a.rows(), count, complex, job.precision}};
}

Record data_stage(const DataJob& job, std::uint64_t seed, size_t count) {
  Record settings{{"seed", integer(seed)}, {"count", integer(count)}};
  const Record model = to_record(job.model);
  copy_fields(
      job.signals.empty() ? model : Record{{"signals", job.signals}, {"snr", model.get("snr")}},
      settings);
  if (job.model.joint > 1) settings.set("joint", model.get("joint"));
  return new_stage("gen-data", settings);
}

}  // namespace

void generate_data(DataJob job, const Listener& listener) {
  check_signal_model(job.model);
  const Format format = output_format(job.output, job.format, Format::npz);
  require_one_stdin({job.dictionary, job.signals});
  Output output(job.output, {job.dictionary, job.signals});
  const auto writer = make_writer(output, format);
  const Input input = open_input(job.dictionary);
  const Reader a = matrix_of(input, "A");
  const std::uint64_t seed = job.seed ? *job.seed : fresh_seed();
  const Signals signals = open_signals(job, a, seed);
  const size_t count = signals.x.cols;
  const bool bundle = holds_bundle(format);
  listener.detail(std::format("measuring {} signals with seed {}", count, seed));

  // A bundle holds one array after another, and drawing x twice is cheaper than keeping it.
  size_t written = 0;
  const auto write_array = [&](const std::string& name, const Layout& layout, const Shape& signal,
                               auto compute, Array Block::* part) {
    const bool batched = !signals.given || has_batch_axis(signals.given);
    writer->begin(name, layout, stored_shape(signal, count, batched, format));
    stream_blocks(count, signals.x.column_bytes() + signals.b.column_bytes(),
                  {.read = [&](Block& block) { signals.read(block); },
                   .compute =
                       [&](Block& block) {
                         (signals.*compute)(block);
                         written += block.count;
                         listener.progress(static_cast<double>(written) /
                                           static_cast<double>(bundle ? 2 * count : count));
                       },
                   .write = [&](Block& block) { writer->append(block.*part); }});
  };
  if (bundle) writer->write("A", a);
  write_array("b", signals.b, measurement_length(a).shape, &Signals::measure, &Block::b);
  if (bundle) write_array("x", signals.x, signal_length(a).shape, &Signals::draw, &Block::x);

  std::vector<Record> stages{last_stage(input.stages, "gen-dict"), data_stage(job, seed, count)};
  std::erase(stages, Record());
  writer->finish(stages);
  if (!bundle && !signals.given) {
    listener.note(std::format("{} holds only b (seed {}); write .npz or .mat to keep x as well",
                              output.name(), seed));
  }
}

}  // namespace stela
