#include "training/search.hpp"

#include "training/optimizer.hpp"
#include "training/recipes.hpp"

namespace stela {
namespace {

constexpr double kScanRatio = 1.5;
constexpr int kScanUp = 12;
constexpr int kScanDown = 48;     // to 1e-8, for an A† that amplifies the noise so much
constexpr double kUseless = 0.9;  // an NMSE
constexpr size_t kMostMoves = 6;

class Search {
 public:
  Search(Session& session, const Arrays& start) : session_(session), start_(start) {
    for (const Parameter* parameter : learned_numbers(start, session.network()))
      owners_.insert(owners_.end(), parameter->extent == Extent::per_layer ? 2 : 1, parameter);
    factors_.assign(owners_.size(), 1);
  }

  Arrays run(size_t signals) {
    use(divide_up(signals, 6));
    for (size_t axis = 0; axis < factors_.size(); ++axis) {
      if (owners_[axis]->scanned) scan(axis);
    }
    use(signals);
    for (const double ratio : {1.3, 1.14, 1.07}) {
      for (size_t move = 0; move < kMostMoves && sweep(ratio); ++move) {
      }
    }
    for (size_t axis = 0; axis < factors_.size(); ++axis) factors_[axis] *= owners_[axis]->margin;
    return parameters(factors_);
  }

 private:
  /// The start, with each number multiplied by its factor; those of a list run from its first
  /// layer's factor to its last's.
  Arrays parameters(const std::vector<double>& factors) const {
    Arrays result = deep_copy(start_);
    for (size_t axis = 0; axis < factors.size(); ++axis) {
      const std::span<double> list = numbers(result, *owners_[axis]);
      const double first = factors[axis];
      const double last = owners_[axis]->extent == Extent::per_layer ? factors[++axis] : first;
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
    for (int step = -kScanUp, misses = 0; step <= kScanDown && (misses < 4 || step <= 0); ++step) {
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

}  // namespace

std::vector<Stage> opening_searches(const Model& start, size_t signals) {
  std::vector<Stage> stages;
  if (find_network(start.method).schedule != Schedule::search) return stages;
  for (const Choice& choice : choices_of(start)) {
    const auto run = [=](Session& session) {
      TrainingState& state = session.state();
      state.current = Search(session, choice.parameters).run(signals);
      session.validate(session.layers());
      if (std::isfinite(state.best.loss)) state.current = deep_copy(state.best.parameters);
    };
    const double passes = 60;
    stages.push_back(
        {"search" + choice.label, passes * static_cast<double>(signals * start.layers), run});
  }
  return stages;
}

}  // namespace stela
