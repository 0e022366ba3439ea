#include "training/search.hpp"

#include <format>

namespace stela {
namespace {

constexpr double kScanRatio = 1.5;
constexpr int kScanSteps = 12;    // on either side of the start
constexpr double kUseless = 0.9;  // an NMSE
constexpr size_t kMostMoves = 6;
// A small sample holds no signal that stalls, so it favours thresholds that are too high.
constexpr double kCaution = 0.82;

class Search {
 public:
  Search(Session& session, const Arrays& start) : session_(session), start_(start) {
    for (const Parameter& parameter : session.network().parameters) {
      owners_.push_back(&parameter);
      factors_.push_back(1);
      if (parameter.sharing == Sharing::all_layers) continue;
      owners_.push_back(&parameter);
      factors_.push_back(1);
    }
  }

  Arrays run(size_t signals) {
    use(divide_up(signals, 6));
    for (size_t axis = 0; axis < factors_.size(); ++axis) {
      if (owners_[axis]->role == Role::constant) scan(axis);
    }
    use(signals);
    for (const double ratio : {1.3, 1.14, 1.07}) {
      for (size_t move = 0; move < kMostMoves && sweep(ratio); ++move) {
      }
    }
    factors_.front() *= kCaution;
    return parameters(factors_);
  }

 private:
  /// The start, with each number multiplied by its factor; those of a list run from its first
  /// layer's factor to its last's.
  Arrays parameters(const std::vector<double>& factors) const {
    Arrays result = deep_copy(start_);
    for (size_t axis = 0; axis < factors.size(); ++axis) {
      const std::span<double> list = numbers(result.at(std::string(owners_[axis]->name)));
      const double first = factors[axis];
      const double last = owners_[axis]->sharing == Sharing::per_layer ? factors[++axis] : first;
      for (size_t layer = 0; layer < list.size(); ++layer) {
        list[layer] *= std::lerp(first, last,
                                 static_cast<double>(layer + 1) / static_cast<double>(list.size()));
      }
    }
    return result;
  }

  void use(size_t signals) {
    sample_ =
        session_.data().training(0, std::min(signals, session_.data().size().value_or(signals)));
    loss_ = INFINITY;
    try_point(factors_);
  }

  bool try_point(const std::vector<double>& factors) {
    const double loss = session_.at(parameters(factors), session_.layers()).loss(sample_);
    session_.tick(0.5);
    if (loss >= loss_) return false;
    loss_ = loss;
    factors_ = factors;
    return true;
  }

  void scan(size_t axis) {
    std::vector<double> point = factors_;
    const double centre = point[axis];
    for (int step = -kScanSteps, misses = 0; step <= kScanSteps && (misses < 4 || step <= 0);
         ++step) {
      point[axis] = centre * std::pow(kScanRatio, -step);
      // Lower still, thresholds let everything through, which is slow as well as useless.
      misses = try_point(point) || loss_ > kUseless ? 0 : misses + 1;
    }
  }

  /// Tries a step up and down each axis, and says whether any helped.
  bool sweep(double ratio) {
    bool moved = false;
    for (size_t axis = 0; axis < factors_.size(); ++axis) {
      for (const double factor : {1 / ratio, ratio}) {
        std::vector<double> point = factors_;
        point[axis] *= factor;
        if (!try_point(point)) continue;
        moved = true;
        break;
      }
    }
    return moved;
  }

  Session& session_;
  const Arrays& start_;
  std::vector<const Parameter*> owners_;
  std::vector<double> factors_;
  Sample sample_;
  double loss_ = INFINITY;
};

Stage search_stage(const Model& start, size_t signals, std::optional<double> whitening) {
  Arrays parameters = start.parameters;
  if (whitening) parameters[kWhitening] = list_of(1, *whitening);
  const auto run = [=](Session& session) {
    TrainingState& state = session.state();
    state.current = Search(session, parameters).run(signals);
    session.validate(session.layers());
    state.current = deep_copy(state.best.parameters);
  };
  const double passes = 60;
  return {whitening ? std::format("search at whitening {}", *whitening) : "search",
          passes * static_cast<double>(signals * start.layers), run};
}

}  // namespace

std::vector<Stage> opening_searches(const TrainOptions& options, const Model& start,
                                    size_t signals) {
  if (!find_network(options.method).find(Role::constant)) return {};
  if (!options.whiten) return {search_stage(start, signals, std::nullopt)};
  std::vector<Stage> stages;
  for (const double epsilon : {0.0, 0.01, 0.1, 0.3, 1.0, 4.0, 30.0}) {
    stages.push_back(search_stage(start, signals, epsilon));
  }
  return stages;
}

}  // namespace stela
