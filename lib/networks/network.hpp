#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stela {

class Pass;

/// What a parameter means, which tells the training recipes how to start and move it.
enum class Role {
  constant,      ///< positive and free of the data's scale; its size is found by a search
  trust,         ///< as `constant`, and sets the fraction of coefficients that select() trusts
  threshold,     ///< positive, in the units of the data
  step,          ///< the step size on a matrix that starts as ALISTA's weights
  support,       ///< a trusted fraction that is fixed, not learned
  input_matrix,  ///< N×M, applied to b or to a residual
  state_matrix,  ///< N×N, applied to x; it starts as I − (the input matrix)·A
};

enum class Sharing { per_layer, all_layers };

struct Parameter {
  std::string_view name;
  Role role;
  /// Matrices declared per layer may still be tied when they are trained.
  Sharing sharing = Sharing::per_layer;

  bool is_matrix() const { return role == Role::input_matrix || role == Role::state_matrix; }
};

/// A trainable network. `run` is its one definition: solving runs it with the tape off, training
/// with the tape on.
struct Network {
  std::string_view name;
  std::vector<Parameter> parameters;
  void (*run)(Pass& pass);
  bool complex = false;     ///< whether it accepts complex data
  bool whitens = false;     ///< whether it can be trained on a whitened problem
  double annealing = 5e-4;  ///< the decay constant of τ in the paper recipe

  /// The first parameter with this role, or null.
  const Parameter* find(Role role) const;
  /// Throws an Error if coefficients are complex (`group` 2) and the network is not.
  void require_support_for(std::size_t group) const;
  bool has_matrices() const { return find(Role::input_matrix) != nullptr; }
  bool selects() const { return find(Role::trust) != nullptr || find(Role::support) != nullptr; }
};

const std::vector<Network>& networks();

/// Throws an Error that lists the networks if there is none of this name.
const Network& find_network(std::string_view name);

}  // namespace stela
