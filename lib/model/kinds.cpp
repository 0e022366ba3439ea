// The registry of the operators that are never a matrix, and the checks of their descriptions.

#include "model/kinds.hpp"

#include <format>

#include "base/error.hpp"
#include "model/samples.hpp"

namespace stela {

using MakeOperator = Operator(const OperatorSpec&, const OperatorKind::Size&);
MakeOperator convolution_operator, fourier_operator, dct_operator, identity_operator;

namespace {

struct KindEntry {
  std::string_view name;
  MakeOperator* make;
  bool has_kernel = false;  ///< in place of a mask
  bool complex = false;
};

constexpr KindEntry kKinds[] = {
    {.name = "convolution", .make = convolution_operator, .has_kernel = true},
    {.name = "fourier", .make = fourier_operator, .complex = true},
    {.name = "dct", .make = dct_operator},
    {.name = "identity", .make = identity_operator},
};

const KindEntry& find_kind(std::string_view name) {
  const auto* const found = std::ranges::find(kKinds, name, &KindEntry::name);
  if (found != std::end(kKinds)) return *found;
  throw UsageError(
      std::format("there is no operator called '{}'; choose from {:n:s}", name, operator_kinds()));
}

size_t entries_of(const Array& array) { return array.rows() * array.cols(); }

void check_kernel(const OperatorSpec& spec) {
  if (!spec.kernel || spec.mask) throw UsageError("a convolution takes a kernel, and no mask");
  const Shape& extent = spec.kernel_shape;
  if (extent.size() != spec.shape.size()) {
    throw UsageError(
        std::format("the kernel is {} but the signal is {}; they need the same number of axes",
                    shape_text(extent), shape_text(spec.shape)));
  }
  check_dims(extent);
  if (entry_count(extent) != entries_of(spec.kernel)) {
    throw UsageError(std::format("a {} kernel cannot have {} entries", shape_text(extent),
                                 entries_of(spec.kernel)));
  }
  if (spec.circular && !std::ranges::equal(extent, spec.shape, std::less_equal())) {
    throw UsageError(std::format("a {} kernel would wrap onto itself in a circular signal of {}",
                                 shape_text(extent), shape_text(spec.shape)));
  }
}

void check_mask(const OperatorSpec& spec) {
  if (spec.kernel || spec.circular)
    throw UsageError("--kernel and --circular are for a convolution");
  if (!spec.mask) return;
  if (spec.mask.complex())
    throw UsageError("the mask is complex; it must be real, and nonzero where a sample is kept");
  if (entries_of(spec.mask) != entry_count(spec.shape)) {
    throw UsageError(std::format("the mask has {} entries but the signal is {}",
                                 entries_of(spec.mask), shape_text(spec.shape)));
  }
}

}  // namespace

void check_dims(const Shape& shape) {
  if (shape.empty() || shape.size() > 3) {
    throw UsageError(std::format("a signal has one to three axes, not {}", shape.size()));
  }
  const double samples = std::ranges::fold_left(shape, 1.0, std::multiplies());
  if (samples == 0 || samples > kMostSamples) {
    throw UsageError(std::format("a signal has from 1 to {} samples, so it cannot be {}",
                                 kMostSamples, shape_text(shape)));
  }
}

std::vector<std::string> operator_kinds() {
  std::vector<std::string> names;
  for (const KindEntry& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

Layout operator_layout(const OperatorSpec& spec) {
  const KindEntry& kind = find_kind(spec.kind);
  check_dims(spec.shape);
  kind.has_kernel ? check_kernel(spec) : check_mask(spec);
  if (spec.centred && kind.make != fourier_operator)
    throw UsageError("--centred is for --kind fourier");
  const size_t rows = kept_samples(spec);
  if (rows == 0) throw UsageError("the mask is empty: it keeps no sample, as all of it is zero");
  return {rows, entry_count(spec.shape), kind.complex || spec.kernel.complex()};
}

Operator make_operator(const OperatorSpec& spec, bool complex_signals) {
  const Layout layout = operator_layout(spec);
  return find_kind(spec.kind).make(
      spec, {layout.rows, layout.cols, complex_signals ? 2 : layout.group()});
}

}  // namespace stela
