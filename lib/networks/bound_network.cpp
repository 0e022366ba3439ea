#include "networks/bound_network.hpp"

#include <format>
#include <stdexcept>

#include "base/threads.hpp"
#include "networks/pass.hpp"

namespace stela {
namespace {

const Network& network_for(const Model& model, const Dictionary& dictionary) {
  const Network& network = find_network(model.method);
  network.require_support_for(dictionary.group());
  return network;
}

}  // namespace

BoundNetwork::BoundNetwork(const Model& model, const Dictionary& dictionary, Precision precision,
                           Use use)
    : network_(network_for(model, dictionary)),
      problem_(dictionary, precision, whitening_of(model.parameters)),
      use_(use) {
  for (size_t layer = 0; layer < model.layers; ++layer) {
    for (const Parameter& parameter : network_.parameters) {
      Slot slot{&parameter, array_name(model.parameters, parameter, layer)};
      if (parameter.is_matrix()) slot.matrix = &matrices_[slot.array];
      slots_.push_back(slot);
    }
  }
  // A dry run derives what the network needs from the dictionary while all threads are free.
  set(model.parameters, 1);
  Pass(*this, Array::zeros({dictionary.rows(), 1, dictionary.group() == 2})).run();
  set(model.parameters, model.layers);
}

void BoundNetwork::set(const Arrays& parameters, size_t depth) {
  depth_ = depth;
  std::vector<const Slot*> to_pack;
  for (size_t index = 0; index < slots().size(); ++index) {
    Slot& slot = slots_[index];
    const size_t layer = index / network_.parameters.size();
    if (!slot.matrix) {
      slot.value = number(parameters, *slot.parameter, layer);
    } else if (layer == 0 || slot.array != slot.parameter->name) {
      to_pack.push_back(&slot);
    }
  }
  parallel_for(to_pack.size(), [&](size_t index) {
    const Slot& slot = *to_pack[index];
    if (use_ == Use::inference && slot.parameter->role == Role::input_matrix) {
      slot.matrix->assign_for_dense_inference(parameters.at(slot.array), problem_.precision());
    } else {
      slot.matrix->assign(parameters.at(slot.array), problem_.precision());
    }
  });
}

size_t BoundNetwork::slot_index(std::string_view name, size_t layer) const {
  const std::vector<Parameter>& parameters = network_.parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].name == name) return layer * parameters.size() + index;
  }
  throw std::logic_error(std::format("{} does not declare its parameter {}", network_.name, name));
}

}  // namespace stela
