#pragma once

#include <deque>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/array.hpp"
#include "linalg/sparse.hpp"

// Reverse-mode differentiation over a tile of signals. An operator computes its result at once and,
// if the tape is recording, leaves a step that later carries the result's adjoint to its inputs.
namespace stela {

class Tape;

/// Calls action(float{}) or action(double{}).
template <class Action>
void with_real(Precision precision, Action&& action) {
  precision == Precision::f32 ? action(float{}) : action(double{});
}

/// A vector for each signal of the tile. It is a handle: when the last one goes, the storage
/// returns to the tape, so a network that has run once allocates nothing.
class Tensor {
 public:
  Tensor() = default;
  Tensor(const Tensor& other) : node_(other.node_) {
    if (node_) ++node_->references;
  }
  Tensor(Tensor&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Tensor& operator=(Tensor other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Tensor() {
    if (node_ && --node_->references == 0) recycle();
  }

  explicit operator bool() const { return node_ != nullptr; }
  /// Whether they are one and the same.
  bool operator==(const Tensor&) const = default;
  Tape& tape() const;
  size_t rows() const;
  /// The columns of one signal: several if they share a support.
  size_t width() const;

  template <class T>
  View<T> values() const;

  /// Whether entries() lists all that is nonzero. Only those entries of its adjoint are then used.
  bool sparse() const;
  template <class T>
  SparseColumns<T>& entries() const;

  /// Whether it depends on a parameter, and so takes an adjoint.
  bool variable() const;
  void make_variable() const;
  /// The derivative of the loss with respect to this; absent until an operator provides one.
  Tensor& adjoint() const;

 private:
  friend class Tape;
  struct Node;
  struct Counted {
    size_t references = 0;
  };

  explicit Tensor(Node& node);
  Node& node() const;
  void recycle();

  Counted* node_ = nullptr;
};

struct Tensor::Node : Counted {
  Tape* tape = nullptr;
  std::vector<Node*>* home = nullptr;
  size_t rows = 0;
  size_t width = 1;
  bool sparse = false;
  bool variable = false;
  std::tuple<Matrix<float>, Matrix<double>> values;
  std::tuple<SparseColumns<float>, SparseColumns<double>> entries;
  Tensor adjoint;
};

inline Tensor::Node& Tensor::node() const { return *static_cast<Node*>(node_); }
inline Tape& Tensor::tape() const { return *node().tape; }
inline size_t Tensor::rows() const { return node().rows; }
inline size_t Tensor::width() const { return node().width; }
inline bool Tensor::sparse() const { return node().sparse; }
inline bool Tensor::variable() const { return node_ && node().variable; }
inline void Tensor::make_variable() const { node().variable = true; }
inline Tensor& Tensor::adjoint() const { return node().adjoint; }

template <class T>
View<T> Tensor::values() const {
  return std::get<Matrix<T>>(node().values).view();
}

template <class T>
SparseColumns<T>& Tensor::entries() const {
  return std::get<SparseColumns<T>>(node().entries);
}

/// A number for each signal of the tile, always in float64.
class Scalars : private Tensor {
 public:
  using Tensor::make_variable;
  using Tensor::tape;
  using Tensor::variable;

  Scalars() = default;
  double& operator[](size_t signal) const { return values<double>().data[signal]; }

  const Tensor& adjoint() const { return Tensor::adjoint(); }
  double adjoint(size_t signal) const {
    return adjoint() ? adjoint().values<double>().data[signal] : 0;
  }
  /// Does nothing unless it is a variable.
  void add_to_adjoint(size_t signal, double amount) const;

 private:
  friend class Tape;
  explicit Scalars(Tensor storage) : Tensor(std::move(storage)) {}
};

/// How select() is smoothed for training. The default is the hard operator.
struct Smoothing {
  /// τ of Eq. (14), which blurs the rank at which entries become trusted.
  double tau = 0;
  /// A trusted entry jumps from 0 to ±λ at the threshold, which a gradient cannot see. This spreads
  /// the jump from (1 − ramp)·λ to (1 + ramp)·λ.
  double ramp = 0;
  /// Computes the hard operator, and uses the smoothing for its derivative alone.
  bool hard_forward = false;
};

/// One thread's storage and recorded steps. It must outlive its tensors.
class Tape {
 public:
  struct Settings {
    Precision precision = Precision::f64;
    size_t group = 1;
    size_t signals = 0;
    bool recording = false;
    Smoothing smoothing = {};
    bool narrow = false;  ///< whether float32 products take their matrices in 16 bits
  };

  /// Begins a tile.
  void start(const Settings& settings);
  const Settings& settings() const { return settings_; }
  size_t signals() const { return settings_.signals; }

  /// Storage for an operator to fill, padding included.
  Tensor tensor(size_t rows, size_t width = 1);
  Tensor like(const Tensor& x) { return tensor(x.rows(), x.width()); }
  /// As like(), but x's own storage if this is its last handle and the tape is not recording.
  Tensor reuse(const Tensor& x);
  Tensor zeros(size_t rows, size_t width = 1);
  /// Makes x sparse, with empty entries() for an operator to fill.
  Tensor with_entries(Tensor x) const;
  /// Makes x sparse, with its nonzero coefficients as its entries().
  void list_entries(const Tensor& x) const;
  Scalars scalars(double value = 0);

  /// Calls action(T{}, signal) for each signal, with T the tile's type of real.
  template <class Action>
  void each_signal(Action&& action) const {
    with_real(settings_.precision, [&](auto real) {
      for (size_t signal = 0; signal < signals(); ++signal) action(real, signal);
    });
  }

  /// If `variable` and the tape is recording, makes `result` a variable and keeps `step`.
  template <class Result, class Step>
  void record(const Result& result, bool variable, Step&& step) {
    if (!variable || !settings_.recording) return;
    result.make_variable();
    steps_.emplace_back([result, step = std::forward<Step>(step)] {
      if (result.adjoint()) step();
    });
  }

  /// Runs the steps, last first, and forgets them. The caller has set the adjoint of the output.
  void backward();

 private:
  Tensor::Node& take(std::vector<Tensor::Node*>& spare);

  Settings settings_;
  // Last in, first out: the storage just released is still in the cache.
  std::vector<Tensor::Node*> spare_tensors_;
  std::vector<Tensor::Node*> spare_scalars_;
  std::deque<Tensor::Node> nodes_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace stela
