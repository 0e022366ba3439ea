#include <fmt/core.h>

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
  ENTRY(hyperlista)
// clang-format on

namespace stela {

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
  std::string known;
  for (const Network& network : networks()) {
    if (network.name == name) return network;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", network.name);
  }
  throw Error(fmt::format("there is no network '{}'; the networks are {}", name, known));
}

const Parameter* Network::find(Role role) const {
  for (const Parameter& parameter : parameters) {
    if (parameter.role == role) return &parameter;
  }
  return nullptr;
}

}  // namespace stela
