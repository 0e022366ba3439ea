#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"
#include "model/operator.hpp"

// What a network's file declares. Training knows a network by these declarations alone.
namespace stela {

class Pass;

using Arrays = std::map<std::string, Array>;

inline constexpr size_t kModes = 8;

/// What starting values may depend on. Sizes refer to the dictionary with unit columns.
struct Start {
  Operator a;
  size_t layers = 0;
  double density = 0;    ///< the fraction of coefficients that are nonzero
  double amplitude = 0;  ///< their root mean square
  double noise = 0;      ///< that of the noise in a measurement
  /// That of each coefficient, zeros included, over the median of those, if the pairs are the
  /// user's own.
  std::vector<double> spreads = {};
  /// If those pairs show any, kModes patterns of N in which the sizes rise and fall together.
  std::vector<double> modes = {};
  bool published = false;            ///< the recipe starts where the network's authors did
  bool whiten = false;               ///< --whiten
  std::vector<double> support = {};  ///< --support
};

enum class Extent {
  per_layer,        ///< a number for each layer
  single,           ///< one number
  per_coefficient,  ///< N numbers for all layers
  modes,            ///< kModes lists of N numbers, one after the other
  input_matrix,     ///< N×M
  state_matrix,     ///< N×N
};

struct Parameter {
  std::string_view name;
  Extent extent = Extent::per_layer;
  /// The starting value of the number at an index, or of a matrix.
  double (*start)(const Start&, size_t) = nullptr;
  Array (*start_matrix)(const Start&) = nullptr;
  /// If set, a model may lack the parameter, and is trained with it only where this says so.
  bool (*wanted)(const Start&) = nullptr;

  /// If not, it keeps its start, or the best of its `choices`, and a Problem may depend on it.
  bool learned = true;
  std::vector<double> choices = {};
  bool any_sign = false;   ///< else it is never negative, and the fast recipe moves it by factors
  double most = INFINITY;  ///< where training stops raising it
  bool in_data_units = false;  ///< it is scaled with the data, as a threshold is
  bool tied = false;           ///< all layers share this matrix, even without --tied

  // For the fast recipe.

  double rate = 1;         ///< multiplies the learning rate of backpropagation
  double polish_rate = 1;  ///< and that of the evolution strategy
  bool cautious = false;   ///< it may move only in step with the error that is left
  bool scanned = false;    ///< its size is unknown, so the opening search goes far afield
  double margin = 1;       ///< multiplies what that search finds
  /// A layer that is added starts at this multiple of the one before; else at its own start.
  std::optional<double> growth = std::nullopt;

  bool is_matrix() const {
    return extent == Extent::input_matrix || extent == Extent::state_matrix;
  }
};

/// A way to move a layer's matrices together, by name, at the pace of a single number.
struct Direction {
  Arrays along;
  bool cautious = false;  ///< as for a Parameter
};

/// How the fast recipe goes about a network.
enum class Schedule {
  search,   ///< a search, backpropagation, and a polish of the hard selection
  grow,     ///< layer by layer
  descend,  ///< plain backpropagation, as the network is continuous
};

/// A trainable network. `run` is its one definition: solving runs it with the tape off, training
/// with the tape on.
struct Network {
  std::string_view name;
  std::vector<Parameter> parameters;
  void (*run)(Pass& pass);

  /// Of a large operator. Offer::spectrum stands for A†, which orthogonal rows give for free.
  Offer needs = Offer::dense;
  bool complex = false;   ///< whether it accepts complex data
  bool joint = false;     ///< and --joint
  bool whitens = false;   ///< and --whiten
  bool selects = false;   ///< and --tau
  bool supports = false;  ///< and --support
  bool copes = false;     ///< with coherent columns, so `train` suggests it where another fails

  Schedule schedule = Schedule::grow;
  /// If it learns what to trust: the decay constant of τ in the published recipes.
  std::optional<double> annealing = std::nullopt;
  std::vector<Direction> (*directions)(const Start&) = nullptr;
  /// Adds to what `info` says of a layer, given its matrices by name and the unit dictionary.
  void (*describe)(const Arrays& matrices, const Array& a, Record& layer) = nullptr;

  bool has_matrices() const { return std::ranges::any_of(parameters, &Parameter::is_matrix); }
  /// Throws an Error if it cannot take this operator or these signals. It allocates nothing.
  void require_support_for(const Operator& a, size_t joint_columns, bool whiten) const;
  /// Whether it runs on the operator's own products, and not on its entries.
  bool is_matrix_free(const Operator& a, bool whiten) const;
};

const std::vector<Network>& networks();

/// Throws an Error that lists the networks if there is none of this name.
const Network& find_network(std::string_view name);

/// The names of the networks for which this holds, separated by commas.
std::string networks_that(bool (*holds)(const Network&));

}  // namespace stela
