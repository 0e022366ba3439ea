
#include <format>

#include "base/error.hpp"
#include "networks/inference.hpp"
#include "networks/network.hpp"

// A line for each network: the function, in its own file, that returns its definition.
// clang-format off
#define STELA_NETWORKS(ENTRY) \
  ENTRY(lstela)               \
  ENTRY(l_lstela)             \
  ENTRY(lista)                \
  ENTRY(lista_ss)             \
  ENTRY(lista_cp)             \
  ENTRY(lista_cpss)           \
  ENTRY(alista)               \
  ENTRY(alista_d)             \
  ENTRY(tilista)              \
  ENTRY(hyperlista)
// clang-format on

namespace stela {
namespace {

std::string listed(bool (*wanted)(const Network&)) {
  std::string names;
  for (const Network& network : networks()) {
    if (wanted(network)) names += std::format("{}{}", names.empty() ? "" : ", ", network.name);
  }
  return names;
}

}  // namespace

#define STELA_DECLARE(define) Network define();
STELA_NETWORKS(STELA_DECLARE)

const std::vector<Network>& networks() {
#define STELA_DEFINE(define) define(),
  static const std::vector<Network> all{STELA_NETWORKS(STELA_DEFINE)};
  return all;
}

std::vector<std::string> network_names() {
  std::vector<std::string> names;
  for (const Network& network : networks()) names.emplace_back(network.name);
  return names;
}

const Network& find_network(std::string_view name) {
  for (const Network& network : networks()) {
    if (network.name == name) return network;
  }
  throw Error(std::format("there is no network '{}'; the networks are {}", name,
                          listed([](const Network&) { return true; })));
}

void Network::require_support_for(size_t group) const {
  if (group == 1 || complex) return;
  throw Error(std::format("{} does not support complex data; {} do", name,
                          listed([](const Network& other) { return other.complex; })));
}

const Parameter* Network::find(Role role) const {
  for (const Parameter& parameter : parameters) {
    if (parameter.role == role) return &parameter;
  }
  return nullptr;
}

}  // namespace stela
