#include "training/appraisal.hpp"

#include <chrono>
#include <format>

#include "base/error.hpp"
#include "metrics/nmse.hpp"
#include "networks/inference.hpp"
#include "networks/parameters.hpp"
#include "solvers/solvers.hpp"

namespace stela {
namespace {

// A model whose error is half as large as the signals is hardly better than x = 0, and `auto` does
// well beside it if it leaves a third of that error's energy.
constexpr double kHardlyBetterDb = -6;
constexpr double kWellAheadDb = 5;

struct Score {
  double nmse_db;
  double per_second;
  size_t diverged;
};

Score score(const Method& method, const Sample& sample) {
  const Array x_hat(sample.x.layout());
  std::vector<Outcome> outcomes(x_hat.cols());
  const auto start = std::chrono::steady_clock::now();
  method.solve({sample.b, {}, {}, {}}, x_hat, outcomes);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  return {nmse_db(x_hat, sample.x), static_cast<double>(x_hat.cols()) / seconds.count(),
          static_cast<size_t>(std::ranges::count(outcomes, Status::diverged, &Outcome::status))};
}

std::string alternatives(const Model& model, const Operator& a) {
  const Network& network = find_network(model.method);
  std::string advice = "`stela solve` without --model suits this dictionary";
  if (network.whitens && !model.parameters.contains(kWhitening) && !a.is_large())
    advice += ", and --whiten may";
  if (model.training.number("step_limit")) advice += "; or train with more --steps";
  const std::string others = networks_that([](const Network& other) { return other.copes; });
  return network.copes ? advice : advice + "; among the networks, try " + others;
}

}  // namespace

Appraisal appraise(const Model& model, const TrainingData& data) {
  const Sample sample = data.test(data.effort(192));
  const Score own =
      score(*make_network_method(model, data.a(), sample.b.precision(), data.joint()), sample);
  Appraisal appraisal;
  appraisal.comparison = std::format(
      "on {} {} signals, {} has an NMSE of {:.2f} dB at {:.0f} signals a second, and auto ",
      sample.b.cols(), data.size() ? "held-out" : "fresh", model.method, own.nmse_db,
      own.per_second);
  Score untrained{};
  try {
    SolverOptions options;
    options.joint = data.joint();
    untrained = score(*make_solver("auto", data.a(), options), sample);
    appraisal.comparison +=
        std::format("{:.2f} dB at {:.0f}", untrained.nmse_db, untrained.per_second);
  } catch (const Error& refusal) {  // which must not cost the user the model
    appraisal.comparison += std::format("cannot run: {}", refusal.what());
  }
  if (own.diverged > 0) {
    appraisal.fault = std::format("it diverges on {} of {} signals", own.diverged, sample.b.cols());
  } else if (own.nmse_db > kHardlyBetterDb && own.nmse_db > untrained.nmse_db + kWellAheadDb) {
    appraisal.fault =
        std::format("at {:.1f} dB it is hardly better than x = 0, where auto reaches {:.1f} dB",
                    own.nmse_db, untrained.nmse_db);
  }
  if (appraisal.fault) *appraisal.fault += "; " + alternatives(model, data.a());
  return appraisal;
}

}  // namespace stela
