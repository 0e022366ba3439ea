#pragma once

#include "base/record.hpp"
#include "metrics/scores.hpp"

namespace stela {

/// What is known about one set of estimates.
struct EvalRow {
  std::string file;
  Record solve;  ///< the stages that made the result, each empty if unknown
  Record data;
  Record dictionary;  ///< has `rows` and `cols` whenever A itself is known
  Value layer;
  Scores scores;
  double objective = Scores::kNone;
};

/// The fixed columns of eval's table.
Record to_record(const EvalRow& row);

}  // namespace stela
