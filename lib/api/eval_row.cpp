#include "api/eval_row.hpp"

#include <cmath>

#include "api/methods.hpp"

namespace stela {
namespace {

Value first_known(const Value& value, const Value& fallback) {
  return to_text(value).empty() ? fallback : value;
}

Value label_of(const Record& solve) {
  Value label = first_known(solve.get("label"), solve.get("method"));
  for (const char* setting : {"lambda", "noise", "nonzeros"}) {
    if (to_text(solve.get(setting)) == "oracle") return to_text(label) + " (told the truth)";
  }
  return label;
}

/// An exact count of nonzeros is also a sparsity, so that both kinds of data share an axis.
Value sparsity_of(const EvalRow& row) {
  const std::optional<double> nonzeros = row.data.number("nonzeros");
  const std::optional<double> cols = row.dictionary.number("cols");
  return nonzeros && cols ? *nonzeros / *cols : row.data.get("sparsity");
}

}  // namespace

Record to_record(const EvalRow& row) {
  const Scores& scores = row.scores;
  const bool signals_scored = scores.zero_signals > 0 || !std::isnan(scores.nmse_db_mean);
  Record record{{"file", row.file},
                {"label", label_of(row.solve)},
                {"method", row.solve.get("method")},
                {"chosen", first_known(chosen_method(row.solve), {})},
                {"lambda", row.solve.get("lambda")},
                {"lambda_ratio", row.solve.get("lambda_ratio")},
                {"layer", row.layer},
                {"count", integer(scores.count)},
                {"unconverged", row.solve.get("unconverged")},
                {"zero_signals", signals_scored ? integer(scores.zero_signals) : Value()},
                {"nmse_db", scores.nmse_db},
                {"nmse_db_stderr", scores.nmse_db_stderr},
                {"nmse_db_mean", scores.nmse_db_mean},
                {"nmse_db_median", scores.nmse_db_median},
                {"nmse_db_worst", scores.nmse_db_worst},
                {"success_rate", scores.success_rate},
                {"oracle_nmse_db", scores.oracle_nmse_db},
                {"residual", scores.residual},
                {"objective", row.objective},
                {"precision", scores.precision},
                {"recall", scores.recall},
                {"snr", row.data.get("snr")},
                {"sparsity", sparsity_of(row)}};
  for (const char* name : {"nonzeros", "amplitude", "seed"}) record.set(name, row.data.get(name));
  for (const std::string name : {"seed", "recipe", "steps", "snr", "sparsity", "data_seed"}) {
    record.set("train_" + name, row.solve.get("train_" + name));
  }
  for (const std::string name : {"rows", "cols", "kind", "condition", "seed"}) {
    record.set("dict_" + name, row.dictionary.get(name));
  }
  record.set("psnr_db", scores.psnr_db);
  for (const char* name : {"diverged", "joint", "basis"}) record.set(name, row.solve.get(name));
  return record;
}

}  // namespace stela
