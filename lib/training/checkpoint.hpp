#pragma once

#include <optional>
#include <string>

#include "training/state.hpp"

namespace stela {

/// Replaces the file with an .npz model that holds the best parameters so far and the state.
/// `model` gives the rest; its training record is the settings that a resumed run must share.
void write_checkpoint(const std::string& path, Model model, const TrainingState& state);

/// Nothing if there is no such file. Throws an Error naming a setting that differs.
std::optional<TrainingState> read_checkpoint(const std::string& path, const Record& settings);

}  // namespace stela
