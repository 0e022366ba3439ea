#include "training/checkpoint.hpp"

#include <cstring>
#include <filesystem>
#include <format>

#include "base/error.hpp"
#include "io/model_file.hpp"
#include "networks/inference.hpp"

namespace stela {
namespace {

constexpr size_t kCurveFields = sizeof(CurvePoint) / sizeof(double);

/// Calls visit(field) for each number of a TrainingState, const or not.
template <class State, class Visit>
void each_number(State& state, Visit visit) {
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  each(state.best.loss, state.stage, state.steps, state.examples, state.now.best.loss,
       state.now.step, state.now.memory_steps, state.now.improved_at, state.now.lowered_at,
       state.now.rate_factor, state.now.usual_slope);
}

/// Calls visit(prefix, arrays) for each set of arrays, but for the best parameters.
template <class State, class Visit>
void each_set(State& state, Visit visit) {
  visit("current.", state.current);
  visit("stage.", state.now.best.parameters);
  visit("memory.", state.now.memory);
}

void require_same(const Record& stored, const Record& settings, const std::string& path) {
  const auto shown = [](const Value& value) {
    return to_text(value).empty() ? "unset" : to_text(value);
  };
  for (const Record* side : {&settings, &stored}) {
    for (const auto& field : *side) {
      const std::string then = shown(stored.get(field.first));
      const std::string now = shown(settings.get(field.first));
      if (then == now) continue;
      throw Error(
          std::format("{} was made with other settings: {} was {} and is now {}; restore that, or "
                      "start afresh without --resume",
                      path, field.first, then, now));
    }
  }
}

}  // namespace

void write_checkpoint(const std::string& path, Model model, const TrainingState& state) {
  model.parameters = state.best.parameters;
  each_set(state, [&](const std::string& prefix, const Arrays& arrays) {
    for (const auto& [name, array] : arrays) model.state[prefix + name] = array;
  });
  if (state.now.priorities) model.state["priorities"] = state.now.priorities;
  std::vector<double> list;
  each_number(state, [&](auto field) { list.push_back(static_cast<double>(field)); });
  for (const CurvePoint& point : state.curve) {
    list.resize(list.size() + kCurveFields);
    std::memcpy(&list[list.size() - kCurveFields], &point, sizeof point);
  }
  model.state["counters"] = Array::borrow({list.size(), 1}, list.data());
  Output output(path);
  write_model(model, output, Format::npz);
}

std::optional<TrainingState> read_checkpoint(const std::string& path, const Record& settings) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  const Model model = read_model(open_input(path));
  check_model(model);
  if (!model.state.contains("counters")) throw Error(path + " is a model but not a checkpoint");
  require_same(model.training, settings, path);

  TrainingState state;
  state.best.parameters = deep_copy(model.parameters);
  each_set(state, [&](const std::string& prefix, Arrays& arrays) {
    for (const auto& [name, array] : model.state) {
      if (name.starts_with(prefix)) arrays[name.substr(prefix.size())] = array.clone();
    }
  });
  if (model.state.contains("priorities")) state.now.priorities = model.state.at("priorities");
  const Array counters = model.state.at("counters").as(Precision::f64, false);
  std::span<const double> list = numbers(counters);
  each_number(state, [&]<class Field>(Field& field) {
    if (list.empty()) throw Error(path + " is damaged; start afresh without --resume");
    field = static_cast<Field>(list.front());
    list = list.subspan(1);
  });
  for (; list.size() >= kCurveFields; list = list.subspan(kCurveFields)) {
    std::memcpy(&state.curve.emplace_back(), list.data(), sizeof(CurvePoint));
  }
  return state;
}

}  // namespace stela
