#include <cmath>

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

// Both operators gather the few coefficients that can survive the threshold, and work on those.
namespace stela {
namespace {

/// The modulus that a coefficient is left with, and its derivatives.
struct Shrunk {
  double modulus = 0;
  double by_modulus = 0;
  double by_threshold = 0;
  double by_trusted = 0;
};

double logistic(double x) {
  constexpr double saturated = 37;  // to the last bit
  return std::abs(x) > saturated ? x > 0 : 1 / (1 + std::exp(-x));
}

/// The operator for one signal, as a function of a coefficient's modulus and of how many reals
/// have a larger one.
struct Rule {
  double threshold;
  double trusted;
  double reals;
  double group;
  Smoothing smoothing;

  double trusted_reals = group * std::ceil(trusted * (reals / group));
  double half_width = smoothing.ramp * threshold;
  double per_width = half_width > 0 ? 0.5 / half_width : 0;
  double per_tau = smoothing.tau > 0 ? 1 / smoothing.tau : 0;
  double per_real = 1 / reals;

  bool only_shrinks() const { return trusted == 0 && per_tau == 0; }
  /// The least modulus that has a value or a derivative.
  double cut() const { return only_shrinks() ? threshold : threshold - half_width; }
  bool needs_ranks(size_t gathered) const {
    return per_tau > 0 || (trusted > 0 && static_cast<double>(gathered) > trusted_reals);
  }

  /// Eq. (13) and (14), with the ramp in place of sgn(S(z)).
  Shrunk smooth(double modulus, double larger) const {
    const double trust =
        per_tau > 0 ? logistic((trusted - larger * per_real) * per_tau) : larger < trusted_reals;
    const double above = modulus > threshold;
    const bool rising = per_width > 0 && modulus < threshold + half_width;
    const double ramp = rising ? 0.5 + (modulus - threshold) * per_width : above;
    const double steepness = rising ? trust * per_width : 0;
    return {.modulus = above * (modulus - threshold) + ramp * trust * threshold,
            .by_modulus = above + steepness * threshold,
            .by_threshold = ramp * trust - above - steepness * modulus,
            .by_trusted = ramp * threshold * trust * (1 - trust) * per_tau};
  }
};

/// For each gathered real, its coefficient's modulus and how many reals have a larger one.
template <class T>
struct Ranking {
  /// The storage is the calling thread's. Ranks are left at zero if the rule ignores them.
  Ranking(const Rule& rule, std::span<const T> values, size_t group) {
    thread_local Matrix<T> storage;
    storage.reshape(values.size(), 2);
    moduli = storage.column(0);
    larger = storage.column(1);
    Vectors<T>::moduli(values, group, moduli);
    if (rule.needs_ranks(values.size())) {
      Vectors<T>::count_larger(moduli, larger);
    } else {
      std::fill_n(larger.data(), padded<T>(larger.size()), 0);
    }
  }

  std::span<T> moduli;
  std::span<T> larger;
};

/// Eq. (12), on the gathered values.
template <class T>
void select_hard(const Rule& rule, size_t group, std::span<T> values) {
  thread_local Matrix<T> storage;
  storage.reshape(values.size(), 1);
  const std::span<T> moduli = storage.column(0);
  Vectors<T>::moduli(values, group, moduli);
  T level = rule.trusted_reals > 0 ? 0 : INFINITY;
  if (rule.trusted_reals > 0 && rule.trusted_reals < static_cast<double>(values.size())) {
    level = Vectors<T>::level_of_largest(moduli, static_cast<size_t>(rule.trusted_reals),
                                         static_cast<T>(std::max(rule.cut(), 0.0)));
  }
  Vectors<T>::shrink_untrusted(moduli, static_cast<T>(rule.threshold), level, values);
}

template <class T>
void select_signal(const Rule& rule, const Tensor& z, const Tensor& result, size_t signal) {
  const size_t group = z.tape().settings().group;

  SparseColumns<T>& entries = result.entries<T>();
  const std::span<T> out = column<T>(result, signal);
  if (group == 1 && rule.only_shrinks()) {
    // Without selection a third of x may survive, and shrinking it all is less work.
    Vectors<T>::shrink(column<T>(z, signal), static_cast<T>(rule.threshold), Domain::real, out);
    return entries.gather(signal, out);
  }
  entries.gather(signal, column<T>(z, signal), static_cast<T>(rule.cut()), group);
  const std::span<T> values = entries.values(signal);
  if (rule.smoothing.hard_forward || (rule.smoothing.tau == 0 && rule.smoothing.ramp == 0)) {
    select_hard(rule, group, values);
  } else {
    const Ranking<T> ranking(rule, values, group);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] *= static_cast<T>(rule.smooth(ranking.moduli[i], ranking.larger[i]).modulus /
                                  ranking.moduli[i]);
    }
  }
  scatter<T>(result, signal);
}

/// Adds to the adjoint of z, and returns those of the threshold and the trusted fraction.
template <class T>
std::pair<double, double> select_signal_adjoint(const Rule& rule, const Tensor& z,
                                                const Tensor& result, size_t signal) {
  const size_t group = z.tape().settings().group;
  const auto indices = result.entries<T>().indices(signal);
  thread_local Matrix<T> gathered;
  gathered.reset(indices.size(), 1);
  const std::span<T> values = gathered.column(0);
  const std::span<T> all = column<T>(z, signal);
  for (size_t i = 0; i < indices.size(); ++i) values[i] = all[indices[i]];
  const Ranking<T> ranking(rule, values, group);
  const std::span<T> from = column<T>(result.adjoint(), signal);
  const std::span<T> to = column<T>(started_adjoint(z), signal);
  std::pair<double, double> adjoints;
  for (size_t first = 0; first < values.size(); first += group) {
    const double inverse = 1.0 / ranking.moduli[first];
    const Shrunk shrunk = rule.smooth(ranking.moduli[first], ranking.larger[first]);
    // Along the coefficient the modulus changes; across it, in the complex plane, the phase.
    double along = 0;
    for (size_t i = first; i < first + group; ++i)
      along += from[indices[i]] * (values[i] * inverse);
    for (size_t i = first; i < first + group; ++i) {
      const double radial = along * values[i] * inverse;
      to[indices[i]] += static_cast<T>(radial * shrunk.by_modulus +
                                       (from[indices[i]] - radial) * shrunk.modulus * inverse);
    }
    adjoints.first += along * shrunk.by_threshold;
    adjoints.second += along * shrunk.by_trusted;
  }
  return adjoints;
}

Tensor select(const Tensor& whole, const Scalars& threshold, const Scalars& trusted,
              const Smoothing& smoothing) {
  const Tensor z = row_norms(whole);
  Tape& tape = z.tape();
  const auto reals = static_cast<double>(z.rows());
  const auto group = static_cast<double>(tape.settings().group);
  const auto rule = [=](size_t signal) {
    return Rule{threshold[signal], trusted[signal], reals, group, smoothing};
  };
  Tensor result = tape.with_entries(tape.like(z));
  tape.each_signal(
      [&]<class T>(T, size_t signal) { select_signal<T>(rule(signal), z, result, signal); });
  tape.record(result, z.variable() || threshold.variable() || trusted.variable(), [=] {
    z.tape().each_signal([&]<class T>(T, size_t signal) {
      const auto adjoints = select_signal_adjoint<T>(rule(signal), z, result, signal);
      threshold.add_to_adjoint(signal, adjoints.first);
      trusted.add_to_adjoint(signal, adjoints.second);
    });
  });
  return with_row_norms(whole, z, result);
}

}  // namespace

Tensor shrink(const Tensor& z, const Scalars& threshold) {
  return select(z, threshold, z.tape().scalars(), {});
}

Tensor select(const Tensor& z, const Scalars& threshold, const Scalars& trusted) {
  return select(z, threshold, trusted, z.tape().settings().smoothing);
}

}  // namespace stela
