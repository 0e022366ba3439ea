// Each network against its equation, written out in plain loops.

#include <numeric>
#include <utility>

#include "metrics/nmse.hpp"
#include "network_support.hpp"
#include "networks/weights.hpp"
#include "synth/dictionaries.hpp"
#include "training/train.hpp"

namespace stela::test {
namespace {

using Vector = std::vector<double>;

Vector times(const Array& matrix, const Vector& x) {
  const Array image =
      product(matrix.as(Precision::f64, false), Array::borrow({x.size(), 1}, x.data()));
  return {numbers(image).begin(), numbers(image).end()};
}

/// x + weight·y
Vector plus(Vector x, double weight, const Vector& y) {
  for (size_t i = 0; i < x.size(); ++i) x[i] += weight * y[i];
  return x;
}

double l1(const Vector& x) {
  double sum = 0;
  for (const double entry : x) sum += std::abs(entry);
  return sum;
}

Vector select(const Vector& z, double theta, double p) {
  Vector x;
  for (const double entry : z) {
    const auto larger = std::count_if(
        z.begin(), z.end(), [&](double other) { return std::abs(other) > std::abs(entry); });
    const bool trusted = static_cast<double>(larger) < std::ceil(p * static_cast<double>(z.size()));
    x.push_back(std::abs(entry) <= theta ? 0
                : trusted                ? entry
                                         : entry - std::copysign(theta, entry));
  }
  return x;
}

/// One signal and a model whose layers all differ.
struct Case {
  explicit Case(const std::string& method, TrainingData source = small_data())
      : data(std::move(source)), model(untrained(method, data)) {
    Random random(3, Stream::probes);
    for (auto& entry : model.parameters) {
      entry.second = entry.second.as(Precision::f64, false);
      const double size =
          entry.first == "theta" || entry.first == "c1" || entry.first == "c2" ? 0.2 : 1;
      for (double& value : numbers(entry.second)) value *= size * (0.8 + 0.2 * random.uniform());
    }
  }

  double number(const std::string& name, size_t layer = 0) const {
    return model.parameters.contains(name) ? numbers(model.parameters.at(name))[layer] : 0;
  }
  Array matrix(const std::string& name, size_t layer) const {
    return model.parameters.at(layer_name(name, layer));
  }
  Vector residual(const Vector& x) const { return plus(times(a.entries(), x), -1, b); }

  void expect(const std::function<Vector(const Vector&, size_t)>& layer) const {
    Vector x(a.cols());
    for (size_t index = 0; index < model.layers; ++index) x = layer(x, index);
    REQUIRE(l1(x) > 0.1);
    for (size_t i = 0; i < x.size(); ++i) x[i] /= data.a().norms()[i];
    CHECK(max_difference(estimates(model, data.a(), Array::borrow({b.size(), 1}, b.data())),
                         Array::borrow({x.size(), 1}, x.data())) < 1e-10);
  }

  TrainingData data;
  Dictionary a = data.a().normalized().dense();
  Vector b = times(data.training(0, 1).b, {1});
  Model model;
};

TEST_CASE("LISTA and LISTA-SS") {
  for (const char* method : {"lista", "lista-ss"}) {
    const Case c(method);
    c.expect([&](const Vector& x, size_t k) {
      return select(plus(times(c.matrix("W1", k), c.b), 1, times(c.matrix("W2", k), x)),
                    c.number("theta", k), c.number("p", k));
    });
  }
}

TEST_CASE("LISTA-CP and LISTA-CPSS") {
  for (const char* method : {"lista-cp", "lista-cpss"}) {
    const Case c(method);
    c.expect([&](const Vector& x, size_t k) {
      return select(plus(x, -1, times(c.matrix("W", k), c.residual(x))), c.number("theta", k),
                    c.number("p", k));
    });
  }
}

TEST_CASE("ALISTA and ALISTA-d") {
  for (const char* method : {"alista", "alista-d"}) {
    const Case c(method);
    c.expect([&](const Vector& x, size_t k) {
      return select(plus(x, -c.number("gamma", k),
                         times(with_unit_diagonal(c.a.pinv(), c.a.entries()), c.residual(x))),
                    c.number("theta", k), c.number("p", k));
    });
  }
}

TEST_CASE("TiLISTA") {
  const Case c("tilista");
  c.expect([&](const Vector& x, size_t k) {
    return select(plus(x, -c.number("gamma", k), times(c.model.parameters.at("W"), c.residual(x))),
                  c.number("theta", k), c.number("p", k));
  });
}

TEST_CASE("HyperLISTA") {
  const Case c("hyperlista");
  const Array w = symmetric_weights(c.a);
  const double mu = largest_off_diagonal(adjoint_of(w), c.a.entries());
  Vector before(c.a.cols());
  c.expect([&](const Vector& x, size_t) {
    const double error = l1(times(c.a.pinv(), c.residual(x)));
    const double beta =
        c.number("c2") * mu * static_cast<double>(x.size() - std::count(x.begin(), x.end(), 0.0));
    const double p =
        std::clamp(c.number("c3") * std::log(l1(times(c.a.pinv(), c.b)) / error), 0.0, 1.0);
    const Vector z =
        plus(plus(x, -1, times(w, c.residual(x))), beta, plus(x, -1, std::exchange(before, x)));
    return select(z, c.number("c1") * mu * error, p);
  });
}

TEST_CASE("the learned AMP, with a threshold and a spread for each coefficient") {
  Case c("lamp", small_pairs());
  c.model.parameters["memory"] = list_of(4, -0.1);
  c.model.parameters["momentum"] = list_of(4, 0.2);
  const Array weighted = scale_columns(c.a.entries(), numbers(c.model.parameters.at("spread")));
  const Array covariance = product(weighted, adjoint_of(weighted));
  for (size_t i = 0; i < c.a.rows(); ++i) covariance.reals<double>()(i, i) += c.number("epsilon");
  const Array w = with_unit_diagonal(
      product(adjoint_of(c.a.entries()), Dictionary(covariance).pinv()), c.a.entries());
  const Vector zero(c.a.cols());
  Vector v = zero;
  Vector before = zero;
  double slope = 0;
  c.expect([&](const Vector& x, size_t k) {
    v = plus(plus(zero, -c.number("step", k), times(w, c.residual(x))),
             c.number("memory", k) + c.number("onsager", k) * slope, v);
    Vector z = plus(plus(x, 1, v), c.number("momentum", k), plus(x, -1, std::exchange(before, x)));
    const double sigma =
        std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0) / v.size());
    const double width = c.number("width", k);
    slope = 0;
    for (size_t j = 0; j < z.size(); ++j) {
      const double size = std::abs(z[j]) / (c.number("profile", j) * sigma);
      const double h = std::clamp((size - c.number("threshold", k)) / width, 0.0, 1.0);
      z[j] *= c.number("gain", k) * h * (2 - h);
      slope += (h * (2 - h) + (h > 0) * 2 * (1 - h) * size / width) / c.a.rows();
    }
    return z;
  });
}

TEST_CASE("the learned AMP finds which coefficients come together, and gains by it") {
  const Array a = make_dictionary({.rows = 24, .cols = 64});
  const auto pairs = [&](size_t count, std::uint64_t seed) {
    const Array x = Array::zeros({64, count});
    Random random(seed, Stream::data);
    for (size_t col = 0; col < count; ++col) {
      const size_t block = 8 * random.below(8);
      for (size_t row = block; row < block + 8; ++row)
        x.reals<double>()(row, col) = random.normal();
    }
    return Examples{x, product(a, x)};
  };
  const TrainingData data(Operator(a), pairs(1000, 1), 0, 1, {});
  Model model = train(data, {.method = "lamp", .layers = 4, .steps = 300}).model;
  REQUIRE(model.parameters.contains("modes"));
  const Examples test = pairs(200, 2);
  const auto score = [&] {
    const Array x(test.x.layout());
    std::vector<Outcome> outcomes(x.cols());
    make_network_method(model, Operator(a), Precision::f64, 1)
        ->solve({test.b, {}, {}, {}}, x, outcomes);
    return nmse_db(x, test.x);
  };
  const double with_modes = score();
  model.parameters.erase("modes");
  CHECK(with_modes < score() - 3);
  CHECK(small_pairs().start().modes.empty());
}

TEST_CASE("a LISTA starts coupled, and its layers report how far it has moved from that") {
  Model model = untrained("lista", small_data());
  model.parameters["W2_2"].reals<float>()(3, 5) += 0.25;
  const std::vector<Record> layers = describe_layers(model);
  CHECK(*layers[0].number("coupling") < 1e-6);
  CHECK(*layers[1].number("coupling") == doctest::Approx(0.25));
}

}  // namespace
}  // namespace stela::test
