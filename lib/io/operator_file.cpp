#include "io/operator_file.hpp"

#include <algorithm>
#include <format>
#include <optional>

#include "io/bundle/parts.hpp"
#include "io/entries/storage.hpp"

namespace stela {
namespace {

/// Its columns are the products with unit vectors.
class OperatorStorage : public Storage {
 public:
  explicit OperatorStorage(OperatorSpec spec)
      : Storage(operator_layout(spec)), spec_(std::move(spec)) {}

  const OperatorSpec* spec() const override { return &spec_; }

  Array columns(size_t first, size_t count) override {
    const Array result(reshaped(stored(), stored().rows, count));
    if (!operator_) operator_ = make_operator(spec_);
    const size_t group = stored().group();
    const size_t step = block_columns(reshaped(stored(), stored().cols, 1));
    for (size_t done = 0; done < count; done += step) {
      Matrix<double> units(stored().cols * group, std::min(step, count - done));
      Matrix<double> products(stored().rows * group, units.cols());
      for (size_t col = 0; col < units.cols(); ++col) units((first + done + col) * group, col) = 1;
      operator_->apply<double>(units, products);
      result.columns(done, units.cols()).visit([&](auto reals) { copy(products.view(), reals); });
    }
    return result;
  }

 private:
  OperatorSpec spec_;
  std::optional<Operator> operator_;
};

/// MATLAB gives a vector two axes, and drops a last axis of length 1.
Shape fitted_axes(Shape shape, size_t axes) {
  if (axes == 1 && shape.size() == 2 && shape[0] == 1) shape = {shape[1]};
  while (shape.size() > axes && shape.back() == 1) shape.pop_back();
  shape.resize(std::max(shape.size(), axes), 1);
  return shape;
}

OperatorSpec read_spec(Parts& parts) {
  OperatorSpec spec{.kind = parts.label(), .shape = parts.sizes("shape")};
  if (const Reader kernel = parts.take("kernel")) {
    spec.kernel = kernel.flattened().read();
    spec.kernel_shape = fitted_axes(kernel.shape(), spec.shape.size());
  }
  if (const Reader mask = parts.take("mask")) {
    if (fitted_axes(mask.shape(), spec.shape.size()) != spec.shape) {
      throw Error(std::format("its mask is {} but its shape is {}", shape_text(mask.shape()),
                              shape_text(spec.shape)));
    }
    spec.mask = mask.flattened().read();
  }
  const auto flag = [&](std::string_view name) {
    return parts.has(name) && parts.sizes(name) != Shape{0};
  };
  spec.circular = flag("circular");
  spec.centred = flag("centred");
  return spec;
}

void write_mask(Writer& bundle, const std::string& name, const OperatorSpec& spec) {
  std::vector<std::uint8_t> kept(spec.mask.rows());
  spec.mask.visit([&](auto reals) {
    for (size_t i = 0; i < reals.rows; ++i) {
      if (reals.data[i] != 0) kept[i / spec.mask.layout().group()] = 1;
    }
  });
  bundle.write_raw(name, {{'b', 1}, spec.shape, /*fortran_order=*/false}, kept.data());
}

}  // namespace

Operator read_operator(const Reader& a, bool complex_signals) {
  if (a.spec() != nullptr) return make_operator(*a.spec(), complex_signals);
  if (a.is_sparse()) return make_operator(a.read_sparse(), complex_signals);
  return Operator(a.read(), complex_signals);
}

Reader operator_reader(std::string name, OperatorSpec spec) {
  return {std::move(name), std::make_shared<OperatorStorage>(std::move(spec))};
}

void gather_operators(Input& input) {
  gather_parts(input, "kind", operator_kinds(), [](Parts& parts) {
    const Reader matrix = operator_reader(parts.name(), read_spec(parts));
    return matrix_member({}, matrix, parts.label() + " operator");
  });
}

void write_operator(Writer& bundle, const std::string& name, const OperatorSpec& spec) {
  const std::string prefix = name + "_";
  write_label(bundle, prefix + "kind", spec.kind);
  write_sizes(bundle, prefix + "shape", spec.shape);
  if (spec.kernel) {
    bundle.begin(prefix + "kernel", spec.kernel.layout(), spec.kernel_shape);
    bundle.append(spec.kernel);
  }
  if (spec.mask) write_mask(bundle, prefix + "mask", spec);
  if (spec.circular) bundle.write_raw(prefix + "circular", {{'b', 1}, {}}, &spec.circular);
  if (spec.centred) bundle.write_raw(prefix + "centred", {{'b', 1}, {}}, &spec.centred);
}

}  // namespace stela
