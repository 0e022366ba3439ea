#include "base/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/limits.hpp"

namespace stela {
namespace {

using std::size_t;
using Task = std::function<void(size_t)>;

constexpr double kMostThreads = 1024;

// A thread maps 200 MB for its stack, malloc's arena and OpenBLAS. As much is left for the data.
constexpr double kAddressSpacePerThread = 400e6;

size_t most_threads() {
  return static_cast<size_t>(
      std::clamp(address_space_allowed() / kAddressSpacePerThread, 1.0, kMostThreads));
}

/// Waits for `counter` to leave `old`. Loops follow each other within microseconds, far sooner
/// than a sleeping thread wakes, so it first yields for a moment.
void await_change(const std::atomic<unsigned>& counter, unsigned old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (counter.load() == old && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
  counter.wait(old);
}

class Pool {
 public:
  ~Pool() { resize(0); }

  /// False, with nothing run, if the pool is busy.
  bool try_run(size_t count, const Task& task) {
    if (busy_ || busy_.exchange(true)) return false;
    if (wanted_ != threads() - 1) resize(threads() - 1);
    task_ = &task;
    fegetmode(&caller_mode_);
    count_ = failed_at_ = count;
    next_ = 0;
    working_ = workers_.size();
    start_round();
    work();
    for (unsigned left = working_; left != 0; left = working_) await_change(working_, left);
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    busy_ = false;
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  void start_round() {
    ++round_;
    round_.notify_all();
  }

  void work() {
    for (size_t index = next_++; index < count_; index = next_++) {
      try {
        (*task_)(index);
      } catch (...) {
        const std::lock_guard lock(failure_mutex_);
        next_ = count_;
        if (index < failed_at_) {
          failed_at_ = index;
          failure_ = std::current_exception();
        }
      }
    }
  }

  void serve(const std::stop_token& stop, unsigned round) {
    for (;; ++round) {
      await_change(round_, round);
      if (stop.stop_requested()) return;
      fesetmode(&caller_mode_);
      work();
      if (--working_ == 0) working_.notify_one();
    }
  }

  void resize(size_t count) {
    for (std::jthread& worker : workers_) worker.request_stop();
    start_round();
    workers_.clear();
    wanted_ = count;
    try {
      while (workers_.size() < count) {
        workers_.emplace_back(
            [this, round = round_.load()](const std::stop_token& stop) { serve(stop, round); });
      }
    } catch (const std::system_error&) {
      // A process limit only slows the work: results do not depend on the thread count.
    }
  }

  std::atomic<bool> busy_ = false;
  std::atomic<unsigned> round_ = 0;
  std::atomic<unsigned> working_ = 0;
  std::atomic<size_t> next_ = 0;
  const Task* task_ = nullptr;
  femode_t caller_mode_{};  // its rounding and subnormals, so that every thread computes alike
  size_t count_ = 0;
  std::mutex failure_mutex_;
  size_t failed_at_ = 0;
  std::exception_ptr failure_;
  size_t wanted_ = 0;
  std::vector<std::jthread> workers_;
};

Pool& pool() {
  static std::unique_ptr<Pool> shared = [] {
    // A forked child has none of the workers, so it abandons the pool without waiting for them.
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&shared, new Pool); });
    return std::make_unique<Pool>();
  }();
  return *shared;
}

std::atomic<size_t> chosen_threads = 0;
thread_local bool off_pool = false;

}  // namespace

void set_threads(size_t count) { chosen_threads = count; }

size_t threads() {
  static const size_t fallback = default_threads();
  static const size_t most = most_threads();
  const size_t chosen = chosen_threads;
  return std::min(chosen != 0 ? chosen : fallback, most);
}

void stay_off_pool() { off_pool = true; }

void parallel_for(size_t count, const Task& task) {
  if (count > 1 && !off_pool && threads() > 1 && pool().try_run(count, task)) return;
  for (size_t index = 0; index < count; ++index) task(index);
}

void parallel_blocks(size_t count, size_t block, const std::function<void(size_t, size_t)>& task) {
  parallel_for((count + block - 1) / block,
               [&](size_t index) { task(index * block, std::min(block, count - index * block)); });
}

}  // namespace stela
