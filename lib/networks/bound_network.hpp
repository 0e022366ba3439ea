#pragma once

#include <memory>

#include "networks/parameters.hpp"
#include "networks/problem.hpp"

namespace stela {

/// A network with its dictionary and its parameters, ready for a Pass over any tile.
class BoundNetwork {
 public:
  /// One parameter in one layer.
  struct Slot {
    const Parameter* parameter;
    std::string array;  ///< its name in the model
    double value = 0;
    LinearMap* matrix = nullptr;
  };

  /// Only a network bound for training can be recorded.
  enum class Use { inference, training };

  /// The model must have passed check_model(). Throws an Error if the network cannot take the data.
  BoundNetwork(const Model& model, const Dictionary& dictionary, Precision precision, Use use);

  /// Takes new values for the first `depth` layers, and from now on runs only those.
  void set(const Arrays& parameters, size_t depth);

  const Network& network() const { return network_; }
  const Problem& problem() const { return problem_; }
  size_t depth() const { return depth_; }

  /// Layer by layer, each layer's in the network's order.
  std::span<const Slot> slots() const {
    return std::span(slots_).first(depth_ * network_.parameters.size());
  }
  size_t slot_index(std::string_view name, size_t layer) const;

 private:
  const Network& network_;
  Problem problem_;
  Use use_;
  size_t depth_ = 0;
  std::vector<Slot> slots_;
  std::map<std::string, LinearMap> matrices_;
};

}  // namespace stela
