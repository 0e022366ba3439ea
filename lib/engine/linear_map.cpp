#include "engine/linear_map.hpp"

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"
#include "linalg/factor.hpp"

namespace stela {
namespace {

template <class T>
void multiply(const LinearMap& map, const Tensor& x, View<T> out, View<const T> base, T weight) {
  const View<T> in = x.values<T>();
  if (const auto& dense = map.dense<T>()) return dense->multiply(in, out, base, weight);
  // Beyond two entries in five, skipping the zeros is the slower way to the same sums.
  if (x.sparse() && 5 * x.entries<T>().size() < 2 * in.rows * in.cols) {
    return map.packed<T>().multiply(x.entries<T>(), out, base, weight);
  }
  map.packed<T>().multiply(in, out, base, weight);
}

}  // namespace

template <class T>
void LinearMap::pack(PackedMatrix<T>& into, Transpose transpose) const {
  if (group_ == 1) {
    matrix_.visit(
        [&]<class From>(View<From> entries) { into.template assign<From>(entries, transpose); });
  } else {
    into.template assign<double>(embed(matrix_, group_), transpose);
  }
}

void LinearMap::assign(const Array& matrix, Precision precision, size_t group) {
  matrix_ = matrix;
  group_ = group;
  dense_ = {};
  transposed_ready_ = std::make_unique<Lazy<bool>>();
  with_real(precision,
            [&]<class T>(T) { pack(std::get<PackedMatrix<T>>(packed_), Transpose::no); });
}

void LinearMap::assign_for_dense_inference(const Array& matrix, Precision precision) {
  matrix_ = matrix;
  group_ = 1;
  with_real(precision, [&]<class T>(T) {
    matrix.visit([&]<class From>(View<From> entries) {
      std::get<std::optional<DenseMatrix<T>>>(dense_).emplace(View<const From>(entries));
    });
  });
}

template <class T>
const PackedMatrix<T>& LinearMap::transposed() const {
  auto& result = std::get<PackedMatrix<T>>(transposed_);
  transposed_ready_->get([&] {
    pack(result, Transpose::yes);
    return true;
  });
  return result;
}

template const PackedMatrix<float>& LinearMap::transposed() const;
template const PackedMatrix<double>& LinearMap::transposed() const;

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
  Tensor image = tape.tensor(map.map->rows());
  with_real(tape.settings().precision, [&]<class T>(T) {
    multiply<T>(*map.map, x, image.values<T>(), base ? base.values<T>() : View<T>(),
                static_cast<T>(sign));
  });
  tape.record(image, map.gradient || x.variable() || base.variable(), [=] {
    add_to_adjoint(base, image.adjoint(), [=](size_t) { return sign; });
    if (map.gradient) map.gradient->keep(map.first_signal, x, image.adjoint());
    if (!x.variable()) return;
    with_real(x.tape().settings().precision, [&]<class T>(T) {
      const View<T> from = image.adjoint().values<T>();
      const View<T> to = started_adjoint(x).values<T>();
      if (x.sparse()) {
        map.map->packed<T>().add_transposed_at(x.entries<T>(), from, to);
      } else {
        map.map->transposed<T>().multiply(from, to, to);
      }
    });
  });
  return image;
}

}  // namespace stela
