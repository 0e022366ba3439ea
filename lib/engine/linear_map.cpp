#include "engine/linear_map.hpp"

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"
#include "linalg/factor.hpp"

namespace stela {

LinearMap::LinearMap(const Array& matrix, size_t group) : matrix_(matrix), group_(group) {}

size_t LinearMap::rows() const {
  if (!operator_) return matrix_.rows() * group_;
  return (transpose_ == Transpose::yes ? operator_->cols() : operator_->rows()) *
         operator_->group();
}

template <class Action>
auto LinearMap::with_entries(Action action) const {
  if (group_ == 2) return action(View<const double>(embed(matrix_, group_)));
  return matrix_.visit([&]<class From>(View<From> real) { return action(View<const From>(real)); });
}

void LinearMap::update(const Array& matrix, Precision precision) {
  matrix_ = matrix;
  with_real(precision, [&]<class T>(T) {
    auto& storage = std::get<Storage<T>>(storage_);
    storage.layouts = std::make_unique<Layouts<T>>();
    if (!storage.updated) storage.updated.emplace();
    with_entries([&](auto entries) { storage.updated->assign(entries, Transpose::no); });
  });
}

template <class T>
const PackedMatrix<T>& LinearMap::packed() const {
  const auto& storage = std::get<Storage<T>>(storage_);
  if (storage.updated) return *storage.updated;
  return storage.layouts->packed.get(
      [&] { return with_entries([](auto entries) { return PackedMatrix<T>(entries); }); });
}

template <class T>
void LinearMap::multiply(const Tensor& x, View<T> out, View<const T> base, T weight) const {
  const View<const T> in = x.values<T>();
  if (operator_) {
    return transpose_ == Transpose::yes ? operator_->adjoint<T>(in, out, base, weight)
                                        : operator_->apply<T>(in, out, base, weight);
  }
  const auto& storage = std::get<Storage<T>>(storage_);
  const SparseColumns<T>* listed = x.sparse() ? &x.entries<T>() : nullptr;
  if constexpr (std::is_same_v<T, float>) {
    if (x.tape().settings().narrow) {
      return storage.layouts->narrow
          .get([&] { return with_entries([](auto entries) { return NarrowMatrix(entries); }); })
          .multiply(in, out, base, weight, listed);
    }
  }
  if (listed || storage.updated) return packed<T>().multiply(in, out, base, weight, listed);
  storage.layouts->dense
      .get([&] { return with_entries([](auto entries) { return DenseMatrix<T>(entries); }); })
      .multiply(in, out, base, weight);
}

template <class T>
void LinearMap::add_adjoint(View<const T> from, const Tensor& x) const {
  const View<T> to = started_adjoint(x).values<T>();
  if (operator_) {
    return transpose_ == Transpose::yes ? operator_->apply<T>(from, to, to)
                                        : operator_->adjoint<T>(from, to, to);
  }
  if (x.sparse()) return packed<T>().add_transposed_at(x.entries<T>(), from, to);
  const auto& storage = std::get<Storage<T>>(storage_);
  storage.layouts->transposed.get([&] {
    with_entries([&](auto entries) { storage.transposed.assign(entries, Transpose::yes); });
    return true;
  });
  storage.transposed.multiply(from, to, to);
}

void MatrixGradient::start(const Layout& matrix, size_t signals) {
  with_real(matrix.precision, [&]<class T>(T) {
    std::get<Matrix<T>>(inputs_).reset(signals, matrix.cols);
    std::get<Matrix<T>>(adjoints_).reset(matrix.rows, signals);
  });
}

void MatrixGradient::keep(size_t first, const Tensor& input, const Tensor& output_adjoint) {
  with_real(input.tape().settings().precision, [&]<class T>(T) {
    const View<T> in = input.values<T>();
    const View<T> inputs = std::get<Matrix<T>>(inputs_);
    for (size_t row = 0; row < in.rows; ++row) {
      for (size_t signal = 0; signal < in.cols; ++signal)
        inputs(first + signal, row) = in(row, signal);
    }
    copy(output_adjoint.values<T>(), std::get<Matrix<T>>(adjoints_).view().columns(first, in.cols));
  });
}

void MatrixGradient::write(const Array& gradient, bool add) const {
  gradient.visit([&]<class T>(View<T> total) {
    thread_local PackedMatrix<T> adjoints;
    thread_local Matrix<T> sum;
    adjoints.template assign<T>(std::get<Matrix<T>>(adjoints_), Transpose::no);
    if (add) {
      sum.reset(total.rows, total.cols);
      copy(total, sum.view());
    } else {
      sum.reshape(total.rows, total.cols);
    }
    adjoints.multiply(std::get<Matrix<T>>(inputs_), sum, add ? sum.view() : View<T>());
    copy(sum.view(), total);
  });
}

Tensor apply(const Weights& map, const Tensor& x, const Tensor& base, double sign) {
  Tape& tape = x.tape();
  Tensor image = tape.tensor(map.map->rows(), x.width());
  with_real(tape.settings().precision, [&]<class T>(T) {
    map.map->multiply<T>(x, image.values<T>(), base ? base.values<T>() : View<T>(),
                         static_cast<T>(sign));
  });
  tape.record(image, map.gradient || x.variable() || base.variable(), [=] {
    add_to_adjoint(base, image.adjoint(), [=](size_t) { return sign; });
    if (map.gradient) map.gradient->keep(map.first_signal, x, image.adjoint());
    if (!x.variable()) return;
    with_real(x.tape().settings().precision,
              [&]<class T>(T) { map.map->add_adjoint<T>(image.adjoint().values<T>(), x); });
  });
  return image;
}

}  // namespace stela
