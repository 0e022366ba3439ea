#include <map>
#include <numeric>

#include "engine/adjoints.hpp"
#include "engine/gradient_check.hpp"
#include "engine/operators.hpp"
#include "numeric_support.hpp"

namespace stela::test {
namespace {

constexpr size_t kRows = 12;
constexpr size_t kSignals = 3;

struct Inputs {
  Tensor x, y, u, v;
  Scalars s, t;
  Weights matrix;
};
using Expression = std::function<Tensor(const Inputs&)>;

std::span<double> all_of(const Array& array) {
  return {array.reals<double>().data, array.rows() * array.cols()};
}

/// A random linear function of an expression of random inputs, with its gradient for all of them.
class Trial {
 public:
  Trial(Expression expression, size_t group, const Smoothing& smoothing)
      : expression_(std::move(expression)),
        settings_{Precision::f64, group, kSignals, true, smoothing} {
    for (double& number : all_of(numbers_)) number = 0.3 + 0.1 * std::abs(number);
  }

  GradientCheck check() {
    evaluate();
    const std::vector<CheckedVariable> variables{{"vectors", all_of(vectors_), vectors_gradient_},
                                                 {"numbers", all_of(numbers_), numbers_gradient_},
                                                 {"matrix", all_of(matrix_), matrix_gradient_}};
    return check_gradient([&] { return evaluate(); }, variables);
  }

 private:
  double evaluate() {
    tape_.start(settings_);
    const LinearMap map(matrix_);
    MatrixGradient kept;
    kept.start(matrix_.layout(), kSignals);
    const Inputs in{vector(0), vector(1), vector(2),    vector(3),
                    number(0), number(1), {&map, &kept}};
    const Tensor result = expression_(in);
    copy(projection_.reals<double>(), started_adjoint(result).values<double>());
    double value = 0;
    for (size_t s = 0; s < kSignals; ++s)
      value += Vectors<double>::dot(column<double>(result, s), column<double>(result.adjoint(), s));
    tape_.backward();

    vectors_gradient_.clear();
    for (const Tensor& input : {in.x, in.y, in.u, in.v}) {
      for (size_t s = 0; s < kSignals; ++s) {
        const auto adjoint = column<double>(started_adjoint(input), s);
        vectors_gradient_.insert(vectors_gradient_.end(), adjoint.begin(), adjoint.end());
      }
    }
    numbers_gradient_.clear();
    for (size_t i = 0; i < 2 * kSignals; ++i)
      numbers_gradient_.push_back((i < kSignals ? in.s : in.t).adjoint(i % kSignals));
    const Array gradient(matrix_.layout());
    kept.write(gradient, false);
    matrix_gradient_.assign(all_of(gradient).begin(), all_of(gradient).end());
    return value;
  }

  Tensor vector(size_t index) {
    Tensor tensor = tape_.zeros(kRows);
    copy(vectors_.columns(index * kSignals, kSignals).reals<double>(), tensor.values<double>());
    tensor.make_variable();
    return tensor;
  }

  Scalars number(size_t index) {
    Scalars scalars = tape_.scalars();
    for (size_t s = 0; s < kSignals; ++s) scalars[s] = numbers_.reals<double>()(s, index);
    scalars.make_variable();
    return scalars;
  }

  Tape tape_;
  Expression expression_;
  Tape::Settings settings_;
  Array vectors_ = random_array({kRows, 4 * kSignals}, 1);
  Array numbers_ = random_array({kSignals, 2}, 2);
  Array matrix_ = random_array({kRows, kRows}, 3);
  Array projection_ = random_array({kRows, kSignals}, 4);
  std::vector<double> vectors_gradient_, numbers_gradient_, matrix_gradient_;
};

Tensor searched(const Inputs& in, double low, double high) {
  const Point end =
      line_searches({in.x, in.x + in.s * in.u, in.u}, {{in.y, in.y + in.t * in.v, in.v}, low, high},
                    {{in.u, in.u + in.t * in.y, in.x}, low, high});
  return end.x + in.s * end.gradient - end.error;
}

const std::map<std::string, Expression> kOperators{
    {"scalar product", [](auto& in) { return (in.s * in.t * 3.0) * in.x; }},
    {"scalar sum", [](auto& in) { return (in.s + in.t) * (in.x - in.y); }},
    {"quotient", [](auto& in) { return (in.s / in.t) * in.x; }},
    {"log", [](auto& in) { return log(in.s) * in.x; }},
    {"clip", [](auto& in) { return (clip(in.s, 0, 1) * clip(in.t, 0, 0.1)) * in.x; }},
    {"sum and difference", [](auto& in) { return in.x + in.y - in.u; }},
    {"negation", [](auto& in) { return -in.x; }},
    {"l1 norm", [](auto& in) { return l1_norm(in.x) * in.y; }},
    {"rms", [](auto& in) { return rms(in.x) * in.y; }},
    {"times", [](auto& in) { return times(shrink(in.x, in.s), in.y); }},
    {"activity", [](auto& in) { return activity(in.x, in.s); }},
    {"swell", [](auto& in) { return swell(in.x); }},
    {"gate",
     [](auto& in) {
       const Gated gated = gate(in.x, in.s, in.t * 3.0, in.s + in.t);
       return gated.x + gated.divergence * in.y;
     }},
    {"l0 norm", [](auto& in) { return l0_norm(shrink(in.x, in.s)) * in.y; }},
    {"free steps", [](auto& in) { return searched(in, -9, 9); }},
    {"clipped steps", [](auto& in) { return searched(in, -0.02, -0.01); }},
    {"dense product", [](auto& in) { return apply(in.matrix, in.x, in.y, -1); }},
    {"sparse product", [](auto& in) { return in.matrix * shrink(in.x, in.s); }},
    {"shrink", [](auto& in) { return shrink(in.x, in.s); }},
    {"select", [](auto& in) { return select(in.x, in.s * 2.0, in.t); }},
};

TEST_CASE("every operator's adjoint agrees with finite differences") {
  for (const auto& entry : kOperators) {
    for (const size_t group : {1, 2}) {
      for (const Smoothing& smoothing :
           {Smoothing{}, Smoothing{.tau = 0.1}, Smoothing{.tau = 0.1, .ramp = 0.4}}) {
        const GradientCheck check = Trial(entry.second, group, smoothing).check();
        CHECK_MESSAGE(check.passed(), entry.first, ", group ", group, ": ", check.describe());
      }
    }
  }
}

TEST_CASE("the checker catches a derivative that is 1% off, and says where") {
  const auto faulty_copy = [](const Inputs& in) {
    Tape& tape = in.x.tape();
    Tensor result = tape.zeros(kRows);
    copy(in.x.values<double>(), result.values<double>());
    tape.record(result, true, [x = in.x, result] {
      add_to_adjoint(x, result.adjoint(), [](size_t) { return 1.01; });
    });
    return result;
  };
  const GradientCheck check = Trial(faulty_copy, 1, {}).check();
  CHECK_FALSE(check.passed());
  CHECK(check.worst.starts_with("vectors["));
  CHECK(check.analytic == doctest::Approx(1.01 * check.numeric));
}

TEST_CASE("the checker catches one wrong entry of a large variable") {
  std::vector<double> values(1000, 1);
  std::vector<double> gradient(1000, 2);
  const auto sum_of_squares = [&] {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  };
  CHECK(check_gradient(sum_of_squares, {{"W", values, gradient}}).passed());
  gradient[617] = 0;
  CHECK_FALSE(check_gradient(sum_of_squares, {{"W", values, gradient}}).passed());
}

TEST_CASE("hard selection trusts the ⌈pN⌉ largest above the threshold, and all ties at the cut") {
  Tape tape;
  tape.start({.signals = 1});
  const auto selected = [&](double trusted) {
    const Tensor z = tape.zeros(5);
    const std::array entries{4.0, -3.0, 3.0, 2.0, 0.5};
    std::copy(entries.begin(), entries.end(), column<double>(z, 0).begin());
    const Tensor x = select(z, tape.scalars(1), tape.scalars(trusted));
    return std::vector(column<double>(x, 0).begin(), column<double>(x, 0).end());
  };
  CHECK(selected(0) == std::vector<double>{3, -2, 2, 1, 0});
  CHECK(selected(0.01) == std::vector<double>{4, -2, 2, 1, 0});
  CHECK(selected(0.3) == std::vector<double>{4, -3, 3, 1, 0});
  CHECK(selected(1) == std::vector<double>{4, -3, 3, 2, 0});
}

}  // namespace
}  // namespace stela::test
