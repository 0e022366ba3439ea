#include "api/describe.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include "api/stages.hpp"
#include "io/model_file.hpp"
#include "io/operator_file.hpp"
#include "io/stream/bytes.hpp"
#include "networks/inference.hpp"

namespace stela {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Over the finite entries of a matrix, or their moduli if they are complex.
struct Census {
  size_t nonzeros = 0;
  size_t nonfinite = 0;
  double least = kInfinity;
  double most = -kInfinity;

  void add(const Array& block) {
    block.visit([&](auto reals) {
      const size_t group = block.layout().group();
      for (size_t i = 0; i < reals.rows * reals.cols; i += group) {
        add(group == 2 ? std::hypot(reals.data[i], reals.data[i + 1]) : reals.data[i]);
      }
    });
  }

  void add(double value) {
    if (!std::isfinite(value)) {
      ++nonfinite;
      return;
    }
    nonzeros += value != 0 ? 1 : 0;
    least = std::min(least, value);
    most = std::max(most, value);
  }
};

Census take_census(const Reader& stored) {
  Census census;
  if (stored.is_sparse()) {
    const SparseMatrix& sparse = *stored.unchecked().read_sparse();
    census.add(Array::borrow({sparse.nonzeros(), 1, sparse.layout.complex}, sparse.values.data()));
    if (sparse.nonzeros() < stored.rows() * stored.cols()) census.add(0);
    return census;
  }
  const Reader matrix = stored.contiguous() ? stored : stored.transposed();
  const size_t block = block_columns(matrix.layout());
  for (size_t first = 0; matrix.rows() > 0 && first < matrix.cols(); first += block) {
    census.add(matrix.unchecked().read(first, std::min(block, matrix.cols() - first)));
  }
  return census;
}

/// The coherence takes about MN² operations, and the singular values a few dozen times M²N.
bool is_quick(const Layout& layout) {
  const auto rows = static_cast<double>(layout.rows * layout.group());
  const auto cols = static_cast<double>(layout.cols * layout.group());
  return rows * cols * (cols + 30 * std::min(rows, cols)) < 1e11;
}

void describe_norms(std::span<const double> norms, Record& row) {
  const auto [least, most] = std::ranges::minmax(norms);
  row.set("norm_min", least);
  row.set("norm_max", most);
}

void describe_dictionary(const Array& matrix, Record& row) {
  const Dictionary dictionary(matrix);
  const std::vector<double> values = dictionary.factors().values;
  const size_t rank = values.size();
  const bool full_rank = rank == std::min(matrix.rows(), matrix.cols());
  describe_norms(dictionary.norms(), row);
  row.set("coherence", dictionary.coherence());
  row.set("rank", integer(rank));
  row.set("condition", full_rank ? values.front() / values.back() : kInfinity);
}

std::string type_of(const Member& member) {
  if (const OperatorSpec* spec = member.matrix.spec()) {
    return std::format("{}{}{} on {}{}", spec->circular ? "circular " : "",
                       spec->centred ? "centred " : "", spec->kind, shape_text(spec->shape),
                       spec->kernel ? ", kernel " + shape_text(spec->kernel_shape) : "");
  }
  // A matrix's description opens with its shape, which has its own columns here.
  const bool matrix = member.matrix && member.matrix.shape().size() <= 2;
  return member.description.substr(matrix ? member.description.find(' ') + 1 : 0);
}

/// False if the matrix is empty, or has an entry that is not finite.
bool describe_entries(const Reader& matrix, Record& row) {
  const Census census = take_census(matrix);
  if (census.nonfinite > 0) row.set("nonfinite", integer(census.nonfinite));
  if (census.least > census.most) return false;
  row.set("min", census.least);
  row.set("max", census.most);
  row.set("density", static_cast<double>(census.nonzeros) /
                         static_cast<double>(matrix.rows() * matrix.cols()));
  return census.nonfinite == 0;
}

Record describe_member(const Member& member, bool dictionary, bool at_any_cost, bool& abridged) {
  Record row;
  for (const char* column : {"array", "rows", "cols", "type", "min", "max", "density", "nonfinite",
                             "norm_min", "norm_max", "coherence", "rank", "condition"}) {
    row.set(column, {});
  }
  if (!member.name.empty()) row.set("array", member.name);
  const Reader& matrix = member.matrix;
  row.set("type", type_of(member));
  if (!matrix) return row;
  if (matrix.shape().size() > 2) {
    describe_entries(matrix, row);
    return row;
  }
  row.set("rows", integer(matrix.rows()));
  row.set("cols", integer(matrix.cols()));
  const bool affordable = at_any_cost || is_quick(matrix.layout());
  const bool described = matrix.spec() != nullptr;
  if ((affordable || !described) && !describe_entries(matrix, row)) return row;
  if (!dictionary || matrix.is_vector()) return row;
  if (affordable) {
    describe_dictionary(matrix.read(), row);
  } else if (described || matrix.is_sparse()) {
    describe_norms(read_operator(matrix, false).norms(), row);
  } else {
    abridged = true;
  }
  return row;
}

/// Each stage's fields, as "TOOL.FIELD". A tool's later stages are "TOOL2" and so on.
void add_provenance(const std::vector<Record>& stages, Record& file) {
  for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
    const Value tool = stage->get("tool");
    const auto earlier = std::count_if(
        stages.begin(), stage, [&](const Record& other) { return other.get("tool") == tool; });
    const std::string prefix = (tool == Value() ? "meta" : to_text(tool)) +
                               (earlier > 0 ? std::to_string(earlier + 1) : "");
    for (const auto& [field, value] : *stage) {
      if (field != "tool") file.set(std::format("{}.{}", prefix, field), value);
    }
  }
}

void describe_model(const Input& input, Description& description) {
  const Model model = read_model(input);
  naming(input.name, [&] { check_model(model); });
  Record& file = description.file;
  file.set("method", model.method);
  file.set("layers", integer(model.layers));
  file.set("dict_rows", model.rows > 0 ? integer(model.rows) : Value());
  file.set("dict_cols", model.cols > 0 ? integer(model.cols) : Value());
  if (!model.state.empty()) file.set("checkpoint", true);
  copy_fields(model.training, file, "train_");
  description.rows = describe_layers(model);
}

}  // namespace

Description describe(const Input& input, bool at_any_cost) {
  Description description;
  description.file.set("file", input.name);
  description.file.set(
      "format", std::string(input.format == Format::txt ? "text" : format_name(input.format)));
  if (!input.model.empty()) {
    describe_model(input, description);
    return description;
  }
  add_provenance(input.stages, description.file);
  for (const Member& member : input.members) {
    const bool dictionary =
        member.name == "A" || (input.members.size() == 1 && input.format != Format::png);
    description.rows.push_back(
        describe_member(member, dictionary, at_any_cost, description.abridged));
  }
  return description;
}

void write_description(const Description& description, Output& output, TableFormat format) {
  TableWriter table(output, format);
  const bool apart = format == TableFormat::text && description.rows.size() > 1;
  if (apart || description.rows.empty()) {
    TableWriter list(output, format);
    list.append(description.file);
    list.finish();
  }
  if (apart) output.write("\n");
  for (const Record& row : description.rows) {
    Record line = apart ? Record() : description.file;
    copy_fields(row, line);
    table.append(line);
  }
  table.finish();
  output.commit();
}

}  // namespace stela
