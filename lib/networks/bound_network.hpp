#pragma once

#include <functional>

#include "networks/parameters.hpp"
#include "networks/problem.hpp"

namespace stela {

/// A network with its operator and its parameters, ready for a Pass over any tile.
class BoundNetwork {
 public:
  /// One parameter in one layer.
  struct Slot {
    const Parameter* parameter;
    std::string array;  ///< its name in the model
    size_t offset = 0;  ///< of its first number, in numbers()
    LinearMap* matrix = nullptr;
  };

  /// The model must have passed check_model(). A signal is `joint` columns that share a support.
  /// Throws an Error if the network cannot take them.
  BoundNetwork(const Model& model, const Operator& a, Precision precision, size_t joint = 1);

  /// Whether set() can take these parameters: those that are not learned are as they were.
  bool accepts(const Arrays& parameters) const;
  /// Takes new values for the first `depth` layers, and from now on runs only those.
  void set(const Arrays& parameters, size_t depth);

  const Network& network() const { return network_; }
  const Problem& problem() const { return problem_; }
  size_t joint() const { return joint_; }
  size_t depth() const { return depth_; }
  /// The signals in a tile.
  size_t tile_width(bool narrow = false) const;
  /// Runs task(first, count) on tiles that depend on the threads, which no signal's result does.
  void each_tile(size_t signals, bool narrow,
                 const std::function<void(size_t, size_t)>& task) const;

  /// Layer by layer, each layer's in the network's order.
  std::span<const Slot> slots() const {
    return std::span(slots_).first(depth_ * parameters_.size());
  }
  /// Nothing for an optional parameter that the model lacks.
  std::optional<size_t> slot_index(std::string_view name, size_t layer) const;
  /// All the lists of numbers, end to end.
  std::span<const double> numbers() const { return numbers_; }

 private:
  void gather_numbers(const Arrays& parameters);

  const Network& network_;
  std::vector<const Parameter*> parameters_;
  Problem problem_;
  size_t joint_;
  size_t depth_ = 0;
  std::vector<Slot> slots_;
  std::vector<double> numbers_;
  std::map<std::string, LinearMap> matrices_;
};

}  // namespace stela
