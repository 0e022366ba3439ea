// Trains a small network, and compares it with the default solver on one signal.
#include <iostream>
#include <stela.hpp>

int main() {
  const arma::mat a = stela::to_matrix(stela::make_dictionary({.rows = 40, .cols = 80}));
  arma::vec x(80, arma::fill::zeros);
  x(7) = 1.5;
  x(30) = -2;
  const arma::vec b = a * x;

  stela::SolveOptions network;
  network.model = stela::train(a, {.sparsity = 0.05, .snr = 40}, {.layers = 8, .steps = 50});

  for (const stela::SolveOptions& options : {stela::SolveOptions(), network}) {
    const stela::Solver solver(a, options);  // build once, then call from any thread
    const stela::Solution solution = solver.solve(b);
    const stela::Scores scores = stela::evaluate(solution.x, x);
    std::cout << solution.outcomes[0].method << ": " << scores.nmse_db << " dB\n";
    if (scores.nmse_db > -20) return 1;
  }
}
