#include "networks/bound_network.hpp"

#include "base/threads.hpp"
#include "networks/pass.hpp"

namespace stela {
namespace {

const Network& network_for(const Model& model, const Operator& a, size_t joint) {
  const Network& network = find_network(model.method);
  network.require_support_for(a, joint, model.parameters.contains(kWhitening));
  return network;
}

Arrays settings_of(const Arrays& arrays, std::span<const Parameter* const> parameters) {
  Arrays settings;
  for (const Parameter* parameter : parameters) {
    const std::string name(parameter->name);
    if (!parameter->learned) settings[name] = arrays.at(name).clone();
  }
  return settings;
}

}  // namespace

BoundNetwork::BoundNetwork(const Model& model, const Operator& a, Precision precision, size_t joint)
    : network_(network_for(model, a, joint)),
      parameters_(parameters_in(model.parameters, network_)),
      problem_(a, network_, settings_of(model.parameters, parameters_), precision),
      joint_(joint) {
  for (size_t layer = 0; layer < model.layers; ++layer) {
    size_t offset = 0;
    for (const Parameter* parameter : parameters_) {
      Slot& slot = slots_.emplace_back(parameter, array_name(model.parameters, *parameter, layer));
      const Array& array = model.parameters.at(slot.array);
      if (parameter->is_matrix()) {
        slot.matrix = &matrices_.try_emplace(slot.array, array).first->second;
      } else {
        slot.offset = offset + (parameter->extent == Extent::per_layer ? layer : 0);
        offset += array.rows();
      }
    }
  }
  gather_numbers(model.parameters);
  depth_ = model.layers;
}

bool BoundNetwork::accepts(const Arrays& parameters) const {
  return std::ranges::all_of(problem_.settings(), [&](const auto& setting) {
    return std::ranges::equal(stela::numbers(setting.second),
                              stela::numbers(parameters.at(setting.first)));
  });
}

void BoundNetwork::gather_numbers(const Arrays& parameters) {
  numbers_.clear();
  for (const Parameter* parameter : parameters_) {
    if (!parameter->is_matrix()) numbers_.append_range(stela::numbers(parameters, *parameter));
  }
}

void BoundNetwork::set(const Arrays& parameters, size_t depth) {
  depth_ = depth;
  gather_numbers(parameters);
  std::vector<const Slot*> to_pack;
  for (const Slot& slot : slots()) {
    const bool first_layer = &slot < slots_.data() + parameters_.size();
    if (slot.matrix && (first_layer || slot.array != slot.parameter->name))
      to_pack.push_back(&slot);
  }
  parallel_for(to_pack.size(), [&](size_t index) {
    to_pack[index]->matrix->update(parameters.at(to_pack[index]->array), problem_.precision());
  });
}

size_t BoundNetwork::tile_width(bool narrow) const {
  // Enough columns to share each trip of a matrix from memory, and few enough that their vectors
  // stay in the cache. The trip weighs more if the products are quick, or the matrices many or
  // large.
  constexpr size_t kUsual = 48;
  constexpr size_t kCachedReals = 1 << 17;
  const size_t reals = problem_.to_user().size();
  size_t columns = kUsual * (narrow ? 2 : 1) * (matrices_.size() > 1 || reals > 2000 ? 2 : 1);
  if (problem_.matrix_free()) columns = std::min(kUsual, kCachedReals / reals);
  return std::max<size_t>(columns / joint_, 1);
}

void BoundNetwork::each_tile(size_t signals, bool narrow,
                             const std::function<void(size_t, size_t)>& task) const {
  parallel_blocks(signals, std::clamp<size_t>(divide_up(signals, threads()), 1, tile_width(narrow)),
                  task);
}

std::optional<size_t> BoundNetwork::slot_index(std::string_view name, size_t layer) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  if (found == parameters_.end()) return std::nullopt;
  return layer * parameters_.size() + (found - parameters_.begin());
}

}  // namespace stela
