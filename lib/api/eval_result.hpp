#pragma once

#include <optional>

#include "api/eval_job.hpp"
#include "api/eval_row.hpp"
#include "api/signal_files.hpp"
#include "io/table.hpp"

namespace stela {

/// The files that eval's options name. They serve every result, so each is opened once.
struct References {
  explicit References(const EvalJob& job);

  /// Where `member` comes from: the file named for it, else the first bundle that holds it.
  const Input* source(const std::optional<Input>& named, std::string_view member,
                      const Input& result) const;

  std::optional<Input> truth;
  std::optional<Input> dictionary;
  std::optional<Input> measurements;
};

/// One result, with the data to judge it by.
class Evaluation {
 public:
  Evaluation(const EvalJob& job, const References& references, const std::string& file);

  /// Appends a row for each λ, or for each step of the trace.
  void tabulate(TableWriter& table, const Listener& listener);

 private:
  void check_sources() const;
  void describe(const std::string& file);
  void open_signals();
  void prepare(bool complex);
  std::optional<double> common_lambda(const Record& solve) const;
  void score(const std::string& suffix, EvalRow& row, const Listener& listener);
  void tabulate_trace(TableWriter& table) const;

  const EvalJob& job_;
  Input result_;
  const Input* a_source_;
  const Input* b_source_;
  const Input* x_source_;
  EvalRow row_;

  // What all the λ of a path share.
  Reader a_;
  Reader b_;
  Reader x_;
  SignalLength length_;
  size_t joint_ = 1;
  Estimates known_;  ///< its operators and its penalty
};

}  // namespace stela
