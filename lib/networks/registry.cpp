#include <format>

#include "base/error.hpp"
#include "networks/inference.hpp"
#include "networks/network.hpp"

// A line for each network: the function, in its own file, that returns its definition.
// clang-format off
#define STELA_NETWORKS(ENTRY) \
  ENTRY(lstela)               \
  ENTRY(l_lstela)             \
  ENTRY(lamp)                 \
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

std::string networks_that(bool (*holds)(const Network&)) {
  std::string names;
  for (const Network& network : networks()) {
    if (holds(network)) names += std::format("{}{}", names.empty() ? "" : ", ", network.name);
  }
  return names;
}

const Network& find_network(std::string_view name) {
  const auto found = std::ranges::find(networks(), name, &Network::name);
  if (found != networks().end()) return *found;
  throw Error(std::format("there is no network '{}'; the networks are {}", name,
                          networks_that([](const Network&) { return true; })));
}

bool Network::is_matrix_free(const Operator& a, bool whiten) const {
  return a.is_large() && !whiten &&
         (needs == Offer::products ||
          (needs == Offer::spectrum && a.normalized().has_orthogonal_rows()));
}

void Network::require_support_for(const Operator& a, size_t joint_columns, bool whiten) const {
  if (a.group() == 2 && !complex) {
    throw Error(std::format("{} does not support complex data; {} do", name,
                            networks_that([](const Network& other) { return other.complex; })));
  }
  if (joint_columns > 1 && !joint) {
    throw UsageError(std::format("--joint does not apply to {}, only to {}", name,
                                 networks_that([](const Network& other) { return other.joint; })));
  }
  if (is_matrix_free(a, whiten) || a.offers(Offer::dense)) return;
  throw UsageError(std::format(
      "{} needs a dense matrix, and this {} operator is too large to become one; {} need none{}",
      whiten ? "--whiten" : name, a.shape(),
      networks_that([](const Network& other) { return other.needs == Offer::products; }),
      whiten ? " without it" : ""));
}

}  // namespace stela
