// The library inside somebody else's program.
#include <cblas.h>
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <barrier>
#include <cfenv>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/blas.hpp"
#include "stela.hpp"

using namespace stela;

namespace {

/// A host with three BLAS threads, and a library with two of its own.
struct Host {
  int blas_threads = openblas_get_num_threads();

  Host() {
    openblas_set_num_threads(3);
    set_threads(2);
  }
  ~Host() {
    openblas_set_num_threads(blas_threads);
    set_threads(0);
    std::fesetround(FE_TONEAREST);
  }
};

/// Factorises, trains, solves, and writes and reads a file, all from nothing.
arma::mat use_the_library(std::uint64_t seed) {
  const arma::mat a = to_matrix(make_dictionary({.rows = 20, .cols = 40, .seed = seed}));
  const arma::mat b = a.cols(0, 7) - 2 * a.cols(20, 27);
  SolveOptions network;
  network.model = train(a, {.sparsity = 0.05, .snr = 40}, {.layers = 2, .steps = 2});
  const std::string path = std::filesystem::temp_directory_path() /
                           ("stela-guest-" + std::to_string(getpid() + (seed << 32)) + ".mat");
  save_matrix(arma::mat(arma::join_rows(Solver(a).solve(b).x, Solver(a, network).solve(b).x)),
              path);
  const arma::mat x = load_matrix(path);
  std::filesystem::remove(path);
  return x;
}

std::array<sighandler_t, NSIG> signal_handlers() {
  std::array<sighandler_t, NSIG> handlers{};
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    handlers[number] = action.sa_handler;
  }
  return handlers;
}

bool keeps_subnormals() {
  const volatile double least = std::numeric_limits<double>::denorm_min();
  return least * 2 > 0;
}

/// Runs the task once on each of the two threads.
void on_both_threads(const std::function<void(size_t)>& task) {
  std::barrier both(2);
  parallel_for(2, [&](size_t index) {
    both.arrive_and_wait();
    task(index);
  });
}

}  // namespace

TEST_CASE_FIXTURE(Host,
                  "the host keeps its signal handlers, BLAS threads and floating-point mode") {
  for (const int number : {SIGHUP, SIGINT, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  const auto handlers = signal_handlers();
  std::fesetround(FE_TOWARDZERO);
  use_the_library(1);
  CHECK(signal_handlers() == handlers);
  CHECK(openblas_get_num_threads() == 3);
  CHECK(std::fegetround() == FE_TOWARDZERO);
  CHECK(keeps_subnormals());
}

TEST_CASE_FIXTURE(Host, "two threads that call the library at once get what each gets alone") {
  std::array<arma::mat, 2> together;
  {
    const std::jthread other([&] { together[0] = use_the_library(0); });
    together[1] = use_the_library(1);
  }
  CHECK(openblas_get_num_threads() == 3);
  for (const size_t seed : {0, 1}) {
    CHECK(arma::approx_equal(together[seed], use_the_library(seed), "absdiff", 0));
  }
}

TEST_CASE_FIXTURE(Host, "BLAS stays on one thread until the last scope ends") {
  {
    const BlasScope outer;
    std::jthread([] { const BlasScope other; }).join();
    {
      const BlasScope inner;
    }
    CHECK(openblas_get_num_threads() == 1);
  }
  CHECK(openblas_get_num_threads() == 3);
}

TEST_CASE_FIXTURE(Host, "every thread of a loop rounds as its caller does") {
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    std::array seen{-1, -1};
    on_both_threads([&](size_t index) { seen[index] = std::fegetround(); });
    CHECK(seen == std::array{mode, mode});
  }
}

TEST_CASE_FIXTURE(Host, "a forked child gets a pool of its own") {
  on_both_threads([](size_t) {});
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    on_both_threads([](size_t) {});
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
