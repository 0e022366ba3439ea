#include "training/train.hpp"

#include <format>

#include "training/recipes.hpp"

namespace stela {
namespace {

using Recipe = std::pair<std::string_view, Plan (*)(const TrainOptions&, const TrainingData&)>;
constexpr Recipe kRecipes[] = {
    {"fast", fast_plan}, {"paper", paper_plan}, {"stagewise", stagewise_plan}};

}  // namespace

Start start_of(const TrainOptions& options, const TrainingData& data, bool published) {
  find_network(options.method).require_support_for(data.a(), data.joint(), options.whiten);
  Start start = data.start();
  start.layers = options.layers;
  start.published = published;
  start.whiten = options.whiten;
  start.support = options.support;
  return start;
}

Model starting_model(const TrainOptions& options, const TrainingData& data, bool published) {
  const Network& network = find_network(options.method);
  Model model = starting_model(network, start_of(options, data, published), options.tied);
  if (network.has_matrices()) model.dictionary = data.a().dense().array();
  return model;
}

std::vector<Choice> choices_of(const Model& start) {
  std::vector<Choice> choices;
  for (const Parameter* parameter : parameters_in(start.parameters, find_network(start.method))) {
    for (const double value : parameter->choices) {
      choices.push_back({std::format(" at {} {}", parameter->name, value), start.parameters});
      choices.back().parameters[std::string(parameter->name)] = list_of(1, value);
    }
  }
  if (choices.empty()) choices.push_back({"", start.parameters});
  return choices;
}

std::vector<std::string> recipe_names() {
  std::vector<std::string> names;
  for (const Recipe& recipe : kRecipes) names.emplace_back(recipe.first);
  return names;
}

TrainSummary train(const TrainingData& data, const TrainOptions& options) {
  check_train_options(options);
  const Recipe* recipe = std::ranges::find(kRecipes, options.recipe, &Recipe::first);
  return Session(recipe->second(options, data), options).run();
}

GradientCheck check_training_gradient(const TrainingData& data, const TrainOptions& options) {
  check_train_options(options);
  return check_network_gradient(starting_model(options, data, true), data.a(), data.training(0, 4));
}

}  // namespace stela
