#include <set>

#include "base/error.hpp"
#include "io_support.hpp"
#include "metrics/nmse.hpp"
#include "network_support.hpp"
#include "networks/weights.hpp"
#include "training/train.hpp"

namespace stela::test {
namespace {

double test_nmse_db(const Model& model, const TrainingData& data, const Examples& test) {
  return nmse_db(estimates(model, data.a(), test.b), test.x);
}

Examples test_set(const Operator& a, const SignalModel& model) {
  return SignalSource(a, model, 9, Stream::data).draw(0, 400, Precision::f64);
}

bool same_parameters(const Model& one, const Model& other) {
  return std::all_of(one.parameters.begin(), one.parameters.end(), [&](const auto& entry) {
    return bytes_of(entry.second) == bytes_of(other.parameters.at(entry.first));
  });
}

/// Trains without the opening search, which would leave the descent nothing to show.
TrainSummary descend(const TrainingData& data, const TrainOptions& options) {
  const auto recipe = options.recipe == "fast"    ? fast_plan
                      : options.recipe == "paper" ? paper_plan
                                                  : stagewise_plan;
  Plan plan = recipe(options, data);
  std::erase_if(plan.stages, [](const Stage& stage) { return stage.name == "search"; });
  if (plan.start.parameters.contains("c1")) numbers(plan.start.parameters["c1"])[0] /= 8;
  return Session(std::move(plan), options).run();
}

TEST_CASE("every network learns under every recipe, and returns the best that it validated") {
  const SignalModel signals{.sparsity = 0.25, .snr = 30};
  const TrainingData data(Operator(random_array({20, 32}, 1)), signals, 0);
  const Examples test = test_set(data.a(), signals);
  for (const std::string& method : network_names()) {
    for (const std::string& recipe : recipe_names()) {
      CAPTURE(method);
      CAPTURE(recipe);
      // The published rates and τ are for many thousands of steps.
      TrainOptions options{.method = method,
                           .layers = 3,
                           .recipe = recipe,
                           .steps = 60,
                           .rate = recipe == "fast" ? 1.0 : 20.0};
      if (recipe != "fast" && find_network(method).annealing) options.tau = 0.01;
      const TrainSummary summary = descend(data, options);
      CHECK(summary.model.training.number("steps") == 60);
      double best = INFINITY;
      for (const Record& row : summary.curve) {
        if (row.number("layers") == 3) best = std::min(best, *row.number("validation_db"));
      }
      CHECK(summary.validation_db == best);

      // The same start and choices, with steps too small to matter.
      options.rate = 1e-9;
      options.steps = 1;
      const double idle = test_nmse_db(descend(data, options).model, data, test);
      CHECK(test_nmse_db(summary.model, data, test) < idle - 0.1);
    }
  }
}

TEST_CASE("training on pairs gives the same accuracy at any scale") {
  const Dictionary a(scale_columns(random_array({20, 40}, 1), [] {
    std::vector<double> norms;
    for (int i = 0; i < 40; ++i) norms.push_back(1 + 0.05 * i);
    return norms;
  }()));
  const Examples pairs = test_set(a, {.snr = 30});
  for (const char* method : {"lstela", "lista-cpss", "lamp"}) {
    std::vector<double> scores;
    for (const double size : {1.0, 0x1p-70, 0x1p70}) {
      const std::vector factors(400, size);
      const TrainingData data(a, {scale_columns(pairs.x, factors), scale_columns(pairs.b, factors)},
                              0);
      scores.push_back(train(data, {.method = method, .layers = 6, .steps = 150}).validation_db);
    }
    CHECK(scores[0] < -10);
    CHECK(std::abs(scores[1] - scores[0]) < 0.5);
    CHECK(std::abs(scores[2] - scores[0]) < 0.5);
  }
}

TEST_CASE("held-out pairs are never trained on, and an epoch visits each of the others once") {
  const TrainingData data(Operator(random_array({4, 6}, 1)),
                          {random_array({6, 50}, 2), random_array({4, 50}, 3)}, 0);
  const auto distinct = [](const Sample& sample, std::set<std::string> seen = {}) {
    for (size_t i = 0; i < sample.size(); ++i) seen.insert(bytes_of(sample.b.columns(i, 1)));
    return seen;
  };
  CHECK(distinct(data.validation(99)).size() == 10);
  CHECK(distinct(data.training(40, 40)).size() == 40);
  CHECK(distinct(data.training(7, 200)).size() == 40);
  CHECK(distinct(data.training(0, 40), distinct(data.validation(99))).size() == 50);
}

TEST_CASE("a run interrupted again and again ends as an uninterrupted one") {
  const TrainingData data = small_data();
  for (const char* method : {"lstela", "lista-ss", "lamp"}) {
    const Folder folder;
    TrainOptions options{.method = method, .layers = 3, .steps = 90};
    const TrainSummary whole = train(data, options);

    size_t ticks = 0;
    options.checkpoint = folder / "model.ckpt";
    options.checkpoint_seconds = 0;
    options.resume = true;
    options.progress = [&](double, const std::string& stage) {
      if (!stage.starts_with("search") && ++ticks % 7 == 0) throw Error("interrupted");
    };
    std::optional<TrainSummary> pieced;
    while (error_of([&] { pieced = train(data, options); }) == "interrupted") {
    }
    REQUIRE(pieced);
    CHECK(pieced->resumed);
    CHECK(same_parameters(pieced->model, whole.model));
    CHECK(pieced->curve.size() == whole.curve.size());

    options.seed = 1;
    CHECK(error_of([&] { train(data, options); }).find("seed was 0 and is now 1") !=
          std::string::npos);
  }
}

TEST_CASE("a diverging run falls back and lowers its rate") {
  const TrainSummary summary =
      train(small_data(),
            {.method = "lista", .layers = 4, .recipe = "paper", .steps = 1500, .rate = 3000});
  CHECK(*summary.curve.back().number("rate") < *summary.curve[1].number("rate") / 3);
  CHECK(summary.validation_db < *summary.curve.front().number("validation_db"));
}

TEST_CASE("the fast recipe moves matrices off the span that they start in") {
  const TrainingData data = small_data();
  const Model model = train(data, {.method = "lista-cp", .layers = 3}).model;
  const Dictionary& a = data.a().normalized().dense();
  const Array span(Layout{800, 2});
  for (size_t i = 0; i < 2; ++i) {
    const Array weights =
        i == 0 ? with_unit_diagonal(a.pinv(), a.entries()) : adjoint_of(a.entries());
    std::copy_n(numbers(weights).begin(), 800, span.reals<double>().column(i).begin());
  }
  const Array learned = model.parameters.at("W_2").as(Precision::f64, false);
  const Array flat = Array::borrow({800, 1}, learned.data());
  CHECK(max_difference(product(span, product(Dictionary(span).pinv(), flat)), flat) > 1e-4);
}

}  // namespace
}  // namespace stela::test
