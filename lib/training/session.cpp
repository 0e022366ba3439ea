#include "training/session.hpp"

#include <format>

#include "base/error.hpp"
#include "base/version.hpp"
#include "metrics/nmse.hpp"
#include "training/checkpoint.hpp"

namespace stela {
namespace {

/// The value that this fraction of the others lie below.
double quantile(std::vector<double> values, double fraction) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

Session::Session(Plan plan, const TrainOptions& options)
    : plan_(std::move(plan)),
      options_(options),
      validation_(plan_.data.validation(plan_.validation_size)) {
  Record& settings = plan_.start.training = to_record(options);
  settings.set("version", std::string(version()));
  for (const auto& [name, value] : data().record()) settings.set(name, value);
  settings.set("data_hash", data().fingerprint());
}

Objective& Session::at(const Arrays& parameters, size_t depth) {
  if (!objective_ || !objective_->bound().accepts(parameters)) {
    Model model = plan_.start;
    model.parameters = parameters;
    objective_ = std::make_unique<Objective>(model, data().a(), Precision::f32, data().joint());
    rehearse(objective_->bound(), false);
  }
  objective_->set(parameters, depth);
  return *objective_;
}

Sample Session::draw(size_t count) {
  state_.examples += count;
  return data().training(state_.examples - count, count);
}

double Session::validate(size_t depth, double rate, double tau, double training_loss) {
  const double loss = at(state_.current, depth).loss(validation_);
  const bool best_of_run = depth == layers() && loss < state_.best.loss;
  if (loss < state_.now.best.loss || state_.now.best.parameters.empty()) {
    state_.now.best = {deep_copy(state_.current), loss};
    state_.now.improved_at = state_.now.step;
  }
  if (best_of_run)
    state_.best =
        loss == state_.now.best.loss ? state_.now.best : Candidate{deep_copy(state_.current), loss};
  state_.curve.push_back({static_cast<double>(state_.steps), static_cast<double>(state_.stage),
                          static_cast<double>(depth), rate, tau, training_loss, loss,
                          state_.best.loss});
  return loss;
}

void Session::tick(double fraction) {
  if (Clock::now() >= next_checkpoint_) save_checkpoint();
  if (!options_.progress) return;
  double done = fraction * plan_.stages[state_.stage].cost;
  double total = 0;
  for (size_t index = 0; index < plan_.stages.size(); ++index) {
    total += plan_.stages[index].cost;
    if (index < state_.stage) done += plan_.stages[index].cost;
  }
  options_.progress(done / total, std::format("{}, best {:.1f} dB", plan_.stages[state_.stage].name,
                                              decibels(state_.best.loss)));
}

void Session::save_checkpoint() {
  const Clock::time_point begun = Clock::now();
  if (!options_.checkpoint.empty()) write_checkpoint(options_.checkpoint, plan_.start, state_);
  // Writing takes a fiftieth of the time, where that leaves checkpoints recent enough.
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> longest(options_.checkpoint_seconds);
  const auto wait = std::min<std::chrono::duration<double>>(
      50 * (now - begun) + std::chrono::milliseconds(300), longest);
  next_checkpoint_ = now + std::chrono::duration_cast<Clock::duration>(wait);
}

TrainSummary Session::run() {
  const auto stored =
      options_.resume ? read_checkpoint(options_.checkpoint, plan_.start.training) : std::nullopt;
  if (stored) {
    state_ = *stored;
  } else {
    state_.current = deep_copy(plan_.start.parameters);
    state_.best.parameters = plan_.start.parameters;
  }
  save_checkpoint();
  for (; state_.stage < plan_.stages.size(); ++state_.stage) {
    plan_.stages[state_.stage].run(*this);
    state_.now = {};
  }
  if (!std::isfinite(state_.best.loss))
    throw Error("training found no parameters that keep the network finite on this data");

  TrainSummary summary{plan_.start, decibels(state_.best.loss), curve(), stored.has_value()};
  summary.model.parameters = state_.best.parameters;
  Record& record = summary.model.training;
  record.set("steps", integer(state_.steps));
  record.set("validation_signals", integer(validation_.size()));
  record.set("validation_db", summary.validation_db);
  record_limits(record);
  return summary;
}

/// What `solve` needs to know: how large a residual is usual, and whether 16 bits are enough.
void Session::record_limits(Record& record) {
  const Objective& objective = at(state_.best.parameters, layers());
  std::vector<double> residuals;
  for (const Fit& fit : objective.fits(validation_)) residuals.push_back(fit.residual);
  record.set("residual", quantile(residuals, 0.998));
  if (!may_narrow(objective.bound().problem())) return;
  if (const auto error = objective.narrow_error(validation_))
    record.set("narrow_db", error->nmse_db());
}

std::vector<Record> Session::curve() const {
  std::vector<Record> rows;
  for (const CurvePoint& point : state_.curve) {
    rows.push_back({{"step", integer(static_cast<size_t>(point.step))},
                    {"stage", plan_.stages.at(static_cast<size_t>(point.stage)).name},
                    {"layers", integer(static_cast<size_t>(point.depth))},
                    {"rate", point.rate},
                    {"tau", point.tau},
                    {"train_db", decibels(point.training_loss)},
                    {"validation_db", decibels(point.validation_loss)},
                    {"best_db", decibels(point.best_loss)}});
  }
  return rows;
}

}  // namespace stela
