// Times a job through the library as the peers time theirs: warm, with its files included.
// usage: bench-library A.npy b.npy x.npy [--OPTION VALUE ...]

#include <chrono>
#include <filesystem>
#include <map>
#include <print>
#include <stela.hpp>

namespace {

using Arguments = std::map<std::string, std::string>;

stela::SolveOptions options_of(const Arguments& given) {
  stela::SolveOptions options;
  for (const auto& [name, value] : given) {
    if (name == "--model") {
      options.model = stela::load_model(value);
    } else if (name == "--method") {
      options.method = value;
    } else if (name == "--lambda-ratio") {
      options.lambda_ratio = {std::stod(value)};
    } else if (name == "--nonzeros") {
      options.nonzeros = std::stoul(value);
    } else {
      throw stela::Error("unknown option " + name);
    }
  }
  return options;
}

double seconds_of_job(std::span<char*> files, const Arguments& given) {
  std::filesystem::remove(files[2]);
  const auto start = std::chrono::steady_clock::now();
  const stela::Solver<float> solver(stela::load_dictionary(files[0]), options_of(given));
  stela::save_matrix(solver.solve(stela::load_matrix<float>(files[1])).x, files[2]);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4 || argc % 2 == 1) throw stela::Error("give A, b, the result, and pairs of options");
  Arguments given;
  for (int i = 4; i < argc; i += 2) given[argv[i]] = argv[i + 1];
  const std::span files(argv + 1, 3);
  seconds_of_job(files, given);
  const char* asked = std::getenv("RUNS");
  double best = INFINITY;
  double spent = 0;
  for (int left = asked != nullptr ? std::stoi(asked) : 5; left > 0 && spent < 3; --left) {
    const double seconds = seconds_of_job(files, given);
    best = std::min(best, seconds);
    spent += seconds;
  }
  std::println("{}", best);
} catch (const std::exception& error) {
  std::println(stderr, "bench-library: {}", error.what());
  return 1;
}
