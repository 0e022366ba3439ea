#pragma once

#include <optional>
#include <string>

#include "io/model.hpp"
#include "training/data.hpp"

namespace stela {

/// A trained model beside `auto`, on signals that training never saw.
struct Appraisal {
  /// "on 512 fresh signals lamp reaches −22.8 dB at 140000 signals a second, and auto ..."
  std::string comparison;
  /// If the model diverges, or is hardly better than x = 0 where `auto` does well: that, and what
  /// to do instead.
  std::optional<std::string> fault;
};

Appraisal appraise(const Model& model, const TrainingData& data);

}  // namespace stela
