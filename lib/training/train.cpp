#include "training/train.hpp"

#include "training/recipes.hpp"
#include "training/start.hpp"

namespace stela {
namespace {

using Recipe = std::pair<std::string_view, Plan (*)(const TrainOptions&, const TrainingData&)>;
constexpr Recipe kRecipes[] = {
    {"fast", fast_plan}, {"paper", paper_plan}, {"stagewise", stagewise_plan}};

}  // namespace

std::vector<std::string> recipe_names() {
  std::vector<std::string> names;
  for (const Recipe& recipe : kRecipes) names.emplace_back(recipe.first);
  return names;
}

TrainSummary train(const TrainingData& data, const TrainOptions& options) {
  check_train_options(options);
  const Recipe* recipe =
      std::find_if(std::begin(kRecipes), std::end(kRecipes),
                   [&](const Recipe& one) { return one.first == options.recipe; });
  return Session(recipe->second(options, data), options).run();
}

GradientCheck check_training_gradient(const TrainingData& data, const TrainOptions& options) {
  check_train_options(options);
  return check_network_gradient(starting_model(options, data, Start::published), data.dictionary(),
                                data.training(0, 4));
}

}  // namespace stela
