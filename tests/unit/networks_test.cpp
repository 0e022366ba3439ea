#include "base/error.hpp"
#include "io/input.hpp"
#include "network_support.hpp"
#include "operator_support.hpp"
#include "training/train.hpp"

namespace stela::test {
namespace {

TEST_CASE("LSTELA and L-LSTELA reproduce the golden outputs and gradients") {
  const Input file = open_input(STELA_SOURCE_DIR "/data/golden.npz");
  const auto golden = [&](const std::string& name) { return file.find(name).read(); };
  const Dictionary a(golden("A"));
  const Sample sample{golden("x"), golden("b"), std::vector(8, 1.0 / 8)};
  const Smoothing smoothing{.tau = numbers(golden("tau"))[0]};

  for (const std::string name : {"lstela", "l_lstela"}) {
    Model model;
    model.method = name == "lstela" ? name : "l-lstela";
    model.layers = 6;
    model.parameters = {{"c1", golden(name + "_c1")}, {"c2", golden("c2")}};
    on_every_simd_target([&] {
      CHECK(max_difference(estimates(model, a, sample.b), golden(name + "_hard")) < 1e-9);
      CHECK(max_difference(estimates(model, a, sample.b, Precision::f32), golden(name + "_hard")) <
            1e-4);

      Objective objective(model, a, Precision::f64);
      objective.set(model.parameters, 6);
      objective.differentiate(sample, smoothing);
      CHECK(max_difference(objective.gradient().at("c1"), golden(name + "_grad_c1")) < 1e-9);
      CHECK(max_difference(objective.gradient().at("c2"), golden(name + "_grad_c2")) < 1e-9);

      const GradientSink sink{.numbers = {}, .matrices = {}, .smoothing = smoothing};
      Pass pass(objective.bound(), sample.b, &sink);
      pass.run();
      const Array smooth(sample.x.layout());
      for (size_t signal = 0; signal < 8; ++signal)
        pass.estimate(signal, smooth.reals<double>().column(signal));
      CHECK(max_difference(smooth, golden(name + "_smooth")) < 1e-9);
    });
  }
}

void require_right_gradient(const TrainOptions& options, const TrainingData& data) {
  Model model = starting_model(options, data, true);
  if (model.parameters.contains("c1")) numbers(model.parameters["c1"])[0] /= 4;  // or x stays 0
  const GradientCheck check = check_network_gradient(model, data.a(), data.training(0, 3));
  CHECK_MESSAGE(check.passed(), options.method, ": ", check.describe());
  CHECK_MESSAGE(check.error > 0, options.method, " has no gradient to check");
}

TEST_CASE("every registered network's gradient agrees with finite differences") {
  for (const Network& network : networks()) {
    const std::string method(network.name);
    require_right_gradient({.method = method, .layers = 4}, small_data());
    require_right_gradient({.method = method, .layers = 4},
                           small_data(false, 8, 100));  // B·A is not formed
    if (network.complex) require_right_gradient({.method = method, .layers = 4}, small_data(true));
    if (network.joint) {
      for (const bool complex : {false, true})
        require_right_gradient({.method = method, .layers = 4}, small_data(complex, 20, 40, 3));
    }
    require_right_gradient({.method = method, .layers = 4}, small_pairs(network.complex));
    if (network.whitens)
      require_right_gradient({.method = method, .layers = 4, .whiten = true}, small_data());
    if (network.has_matrices())
      require_right_gradient({.method = method, .layers = 4, .tied = true}, small_data());
  }
}

TEST_CASE("in every network a zero signal gives zeros, and no signal affects another") {
  const TrainingData data = small_data();
  const Array b = data.training(0, 1000).b;
  std::fill_n(b.reals<float>().column(7).begin(), b.rows(), 0);
  for (const std::string& method : network_names()) {
    CAPTURE(method);
    const Model model = untrained(method, data);
    const Array all = estimates(model, data.a(), b, Precision::f32);
    CHECK(max_difference(all.columns(7, 1), Array::zeros({40, 1})) == 0);
    CHECK(max_difference(all.columns(50, 1),
                         estimates(model, data.a(), b.columns(50, 1), Precision::f32)) == 0);
  }
}

TEST_CASE("learned matrices give in float32 what they give in float64, on a long batch") {
  const TrainingData data = small_data(false, 100, 150);
  const Array b = data.training(0, 800).b;
  for (const std::string method : {"lista", "lista-cp"}) {
    const Model model = starting_model({.method = method, .layers = 3}, data, false);
    const Array precise = estimates(model, data.a(), b);
    REQUIRE(max_difference(precise, Array::zeros(precise.layout())) > 1);
    on_every_simd_target([&] {
      CHECK(max_difference(estimates(model, data.a(), b, Precision::f32), precise) < 2e-5);
    });
  }
}

TEST_CASE("the adaptive networks scale with b, and turn with its phase") {
  const TrainingData data = small_data(true);
  const Array b = data.training(0, 5).b.as(Precision::f64, true);
  for (const char* method : {"lstela", "l-lstela", "hyperlista", "lamp"}) {
    Model model = untrained(method, data);
    if (model.parameters.contains("c1")) numbers(model.parameters["c1"])[0] = 0.05;
    const Array x = estimates(model, data.a(), b);
    REQUIRE(max_difference(x, Array::zeros(x.layout())) > 0.1);
    for (const double size : {1e-20, 1e20}) {
      const Array factor = Array::zeros({5, 5, true});
      for (size_t i = 0; i < 5; ++i) {
        factor.reals<double>()(2 * i, i) = 0.6 * size;
        factor.reals<double>()(2 * i + 1, i) = 0.8 * size;
      }
      CHECK(max_difference(estimates(model, data.a(), product(b, factor), Precision::f32),
                           product(x, factor)) < 1e-3 * size);
    }
  }
}

TEST_CASE(
    "a joint signal whose columns are multiples of one gives the same multiples of its estimate") {
  for (const bool complex : {false, true}) {
    const TrainingData data = small_data(complex);
    const Array b = data.training(0, 1).b.as(Precision::f64, complex);
    const std::vector<size_t> thrice(3, 0);
    const std::array factors{1.0, -2.0, 0.25};
    for (const char* method : {"lstela", "l-lstela"}) {
      Model model = untrained(method, data);
      numbers(model.parameters["c1"])[0] = 0.05;
      const Array x = estimates(model, data.a(), b);
      REQUIRE(max_difference(x, Array::zeros(x.layout())) > 0.1);
      CHECK(max_difference(estimates(model, data.a(), scale_columns(b.pick(thrice), factors),
                                     Precision::f64, 3),
                           scale_columns(x.pick(thrice), factors)) < 1e-10);
    }
  }
}

TEST_CASE("16-bit matrices stay 20 dB below a model's error, and are not used for a clean signal") {
  const Operator a(random_array({100, 200}, 1));
  const TrainingData data(a, {.snr = 20}, 0);
  const Model narrow = train(data, {.method = "lamp", .layers = 10, .steps = 60}).model;
  Model wide = narrow;
  wide.training.set("narrow_db", 0.0);
  const Sample noisy = data.test(100);
  const Array x = estimates(wide, a, noisy.b, Precision::f32);
  const Array rounded = estimates(narrow, a, noisy.b, Precision::f32);
  CHECK(max_difference(rounded, x) > 0);
  CHECK(nmse_db(rounded, x) < nmse_db(x, noisy.x) - 20);
  CHECK(max_difference(rounded.columns(7, 1),
                       estimates(narrow, a, noisy.b.columns(7, 1), Precision::f32)) == 0);

  Model exact = narrow;
  exact.parameters = starting_model({.method = "lamp", .layers = 10}, data, false).parameters;
  wide.parameters = exact.parameters;
  const Array clean = TrainingData(a, {.nonzeros = 2}, 0).test(20).b;
  CHECK(max_difference(estimates(exact, a, clean, Precision::f32),
                       estimates(wide, a, clean, Precision::f32)) == 0);
}

TEST_CASE("a signal on which a network diverges is marked, and its estimate is finite") {
  const TrainingData data = small_data();
  const Array b = data.test(3).b;
  for (const double step : {30.0, 1e30}) {
    Model model = untrained("alista", data);
    model.parameters["gamma"] = list_of(4, step);
    model.parameters["theta"] = list_of(4, 0);
    const Array x(Layout{40, 3});
    std::vector<Outcome> outcomes(3);
    make_network_method(model, data.a(), Precision::f32)->solve({b, {}, {}, {}}, x, outcomes);
    CHECK(std::ranges::count(outcomes, Status::diverged, &Outcome::status) == 3);
    CHECK(std::isfinite(max_difference(x, x)));
  }
}

TEST_CASE("a network runs on a large transform, or refuses if it needs a matrix") {
  const Operator a = make_operator(masked("dct", {1 << 14}));
  const TrainingData data(a, {.sparsity = 0.05, .snr = 30}, 0);
  const Sample sample = data.test(1);
  for (const char* method : {"lstela", "l-lstela", "lamp"}) {
    CAPTURE(method);
    Model model = starting_model({.method = method, .layers = 12}, data, false);
    if (model.parameters.contains("c1")) numbers(model.parameters["c1"])[0] /= 2;
    CHECK(nmse_db(estimates(model, a, sample.b, Precision::f32), sample.x) < -20);
  }
  const Model shallow = starting_model({.method = "lamp", .layers = 2}, data, true);
  CHECK(check_network_gradient(shallow, a, sample).passed());
  CHECK_THROWS_WITH_AS(untrained("lista", data), doctest::Contains("lista needs a dense matrix"),
                       UsageError);
  const TrainingData blurred(make_operator(convolution({1 << 14}, {5}, false)), SignalModel(), 0);
  CHECK_THROWS_WITH_AS(untrained("lstela", blurred), doctest::Contains("l-lstela, lamp need none"),
                       UsageError);
}

TEST_CASE("a model is checked against its network and its dictionary") {
  const TrainingData data = small_data();
  const auto refusal = [&](const std::string& method,
                           const std::function<void(Model&)>& damage) -> std::string {
    Model model = untrained(method, data);
    damage(model);
    try {
      make_network_method(model, data.a(), Precision::f32);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  };
  CHECK(refusal("lstela", [](Model&) {}) == "accepted");
  CHECK(refusal("lstela", [](Model& m) { m.parameters.erase("c2"); }).ends_with("no parameter c2"));
  CHECK(refusal("lstela", [](Model& m) { m.layers = 5; }).ends_with("needs 5, one for each layer"));
  CHECK(refusal("lstela", [](Model& m) {
          m.parameters["c1"] = list_of(1, NAN);
        }).ends_with("finite"));
  CHECK(refusal("lstela", [](Model& m) {
          m.parameters["c1"] = list_of(1, -1);
        }).ends_with("negative"));
  CHECK(refusal("lstela", [](Model& m) {
          m.parameters["c3"] = list_of(1, 1);
        }).ends_with("does not use"));
  CHECK(refusal("lstela", [](Model& m) {
          m.rows = 21;
        }).starts_with("the model was trained on a 21×40"));
  CHECK(refusal("lista", [](Model& m) {
          m.parameters["W2_3"] = m.parameters["W1_3"];
        }).ends_with("must be 40×40"));
  CHECK(refusal("lista", [](Model& m) {
          m.dictionary = random_array({20, 40}, 9);
        }).starts_with("the matrices"));
  CHECK(refusal("lista", [](Model& m) { m.dictionary = m.dictionary.as(Precision::f32, false); }) ==
        "accepted");
}

}  // namespace
}  // namespace stela::test
