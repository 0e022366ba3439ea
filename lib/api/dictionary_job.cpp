#include "api/dictionary_job.hpp"

#include <algorithm>
#include <format>

#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "io/operator_file.hpp"

namespace stela {
namespace {

/// Text and MATLAB files give a vector two axes.
Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape.empty() ? Shape{1} : shape;
}

std::vector<double> read_positions(const std::string& file) {
  const Reader stored = open_input(file).matrix("positions");
  if (!stored.is_vector() || stored.layout().complex) {
    throw Error(std::format("{} is {} {}, but --positions takes one real number for each sensor",
                            stored.name(), stored.layout().shape(), stored.layout().type()));
  }
  const Array positions = stored.flattened().read().as(Precision::f64, false);
  return {std::from_range, positions.reals<double>().column(0)};
}

/// Indices, weights or data in place of a mask would otherwise keep nearly everything.
void require_two_values(const Array& mask, const std::string& name) {
  mask.visit([&](auto reals) {
    double kept = 0;
    for (const double value : reals.column(0)) {
      if (kept == 0) kept = value;
      if (value == 0 || value == kept) continue;
      throw Error(std::format(
          "{} holds both {} and {}, but a mask is 1 where a sample is kept and 0 elsewhere", name,
          kept, value));
    }
  });
}

void read_mask(const DictionaryJob& job, OperatorSpec& spec) {
  const Reader mask = open_input(job.mask).array("mask");
  const Shape axes = squeezed(mask.shape());
  if (spec.shape.empty()) spec.shape = axes;
  if (axes != squeezed(spec.shape) && axes != Shape{entry_count(spec.shape)}) {
    throw Error(std::format("the mask {} is {} but --shape is {}", mask.name(),
                            shape_text(mask.shape()), shape_text(spec.shape)));
  }
  check_dims(spec.shape);
  spec.mask = mask.flattened().read();
  require_two_values(spec.mask, mask.name());
}

Reader describe_operator(const DictionaryJob& job) {
  OperatorSpec spec{.kind = job.options.kind,
                    .shape = job.shape,
                    .circular = job.circular,
                    .centred = job.centred};
  if (!job.mask.empty()) read_mask(job, spec);
  if (spec.shape.empty()) {
    throw UsageError(
        std::format("--kind {} needs the signal's shape; give --shape N or HxW", spec.kind));
  }
  if (!job.kernel.empty()) {
    const Reader kernel = open_input(job.kernel).array("kernel");
    const bool spare_axes = kernel.shape().size() > spec.shape.size();
    spec.kernel_shape = spare_axes ? squeezed(kernel.shape()) : kernel.shape();
    spec.kernel = kernel.flattened().read();
  }
  return operator_reader("the operator", std::move(spec));
}

Record operator_record(const Reader& a) {
  return {{"kind", a.spec()->kind},
          {"rows", integer(a.rows())},
          {"cols", integer(a.cols())},
          {"complex", a.layout().complex},
          {"shape", shape_argument(a.spec()->shape)}};
}

}  // namespace

std::vector<std::string> all_kinds() {
  std::vector<std::string> kinds = dictionary_kinds();
  for (const std::string& kind : operator_kinds()) {
    if (!std::ranges::contains(kinds, kind)) kinds.push_back(kind);
  }
  return kinds;
}

bool makes_operator(const DictionaryJob& job) {
  if (!std::ranges::contains(operator_kinds(), job.options.kind)) return false;
  return !job.mask.empty() || !job.shape.empty() ||
         !std::ranges::contains(dictionary_kinds(), job.options.kind);
}

void generate_dictionary(const DictionaryJob& job) {
  const bool is_operator = makes_operator(job);
  // A matrix alone would lose its angles.
  const bool described = is_operator || job.options.angles;
  const Format format =
      output_format(job.output, job.format, described ? Format::npz : Format::npy);
  const std::vector inputs{job.positions, job.kernel, job.mask};
  require_one_stdin(inputs);
  Output output(job.output, inputs);
  const auto writer = make_writer(output, format);
  if (is_operator) {
    const Reader a = describe_operator(job);
    writer->write("A", a);
    writer->finish({new_stage("gen-dict", operator_record(a))});
    return;
  }
  DictionaryOptions options = job.options;
  if (!job.positions.empty()) options.positions = read_positions(job.positions);
  writer->write("A", make_dictionary(options));
  writer->finish({new_stage("gen-dict", to_record(options))});
}

}  // namespace stela
