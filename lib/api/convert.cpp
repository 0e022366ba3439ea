#include "api/convert.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <format>

#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "io/bundle/shards.hpp"
#include "io/model_file.hpp"
#include "io/strings.hpp"
#include "io/writer.hpp"

namespace stela {
namespace {

struct Assignment {
  std::string name;
  std::string file;
};

struct Arguments {
  std::vector<std::string> files;
  std::vector<Assignment> assignments;
  std::vector<std::string> all_files;
};

Arguments sort_arguments(const std::vector<std::string>& arguments) {
  Arguments sorted;
  for (const std::string& argument :
       arguments.empty() ? std::vector<std::string>{"-"} : arguments) {
    const size_t equals = argument.find('=');
    const std::string name = argument.substr(0, equals);
    std::error_code ignored;
    if (equals == std::string::npos || !is_identifier(name) ||
        std::filesystem::exists(input_path(argument), ignored)) {
      sorted.all_files.push_back(sorted.files.emplace_back(argument));
      continue;
    }
    for (const Assignment& earlier : sorted.assignments) {
      if (earlier.name == name) throw UsageError(name + "= is given twice");
    }
    if (equals + 1 == argument.size()) throw UsageError(argument + " names no file");
    sorted.assignments.push_back({name, argument.substr(equals + 1)});
    sorted.all_files.push_back(sorted.assignments.back().file);
  }
  return sorted;
}

/// All the shards are open at once, and there may be thousands.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// The files as one input. With `joined`, they were shards.
Input open_files(const std::vector<std::string>& files, bool& joined) {
  if (files.size() > 1) allow_many_open_files();
  std::vector<Input> inputs;
  inputs.reserve(files.size());
  for (const std::string& file : files) inputs.push_back(open_input(file));
  if (inputs.empty()) return {};
  joined = inputs.size() > 1 || (inputs[0].container && is_shard(inputs[0]));
  return joined ? join_shards(std::move(inputs)) : inputs[0];
}

bool is_signals(std::string_view name) { return name == "b" || name == "x" || name == "x_hat"; }

Reader assigned_matrix(const Assignment& given, const Reader& dictionary, bool in_rows) {
  const Input input = open_input(given.file);
  if (given.name == "A") return input.matrix("A");
  if (!is_signals(given.name)) return input.array(given.name);
  std::optional<SignalLength> length;
  if (dictionary)
    length = given.name == "b" ? measurement_length(dictionary) : signal_length(dictionary);
  return signals_of(input, given.name, in_rows, length);
}

void assemble(Input& bundle, std::vector<Assignment> assignments, bool in_rows) {
  if (!bundle.members.empty() && !bundle.container) {
    throw UsageError(bundle.name + " is not a bundle to add to; give it a name, as in A=FILE");
  }
  bundle.container = true;
  // The dictionary comes first, since the signals must fit it.
  std::stable_partition(assignments.begin(), assignments.end(),
                        [](const Assignment& given) { return given.name == "A"; });
  Record files;
  for (const Assignment& given : assignments) {
    const auto replaced = [&](const Member& member) { return member.name == given.name; };
    // What the earlier stages say of an array need not be true of its replacement.
    if (std::erase_if(bundle.members, replaced) > 0) bundle.stages.clear();
    const Reader matrix = assigned_matrix(given, bundle.find("A"), in_rows);
    bundle.members.push_back(matrix_member(given.name, matrix));
    files.set(given.name + "_file", matrix.name());
  }
  require_same_count(bundle.find("b"), bundle.find("x"));
  require_same_count(bundle.find("b"), bundle.find("x_hat"));
  bundle.stages.push_back(new_stage("convert", files));
}

/// A matrix that goes into a bundle by itself keeps its name, or takes its file's.
Member lone_member(const Input& input, const Reader& matrix, Format format) {
  if (matrix.is_sparse() && format == Format::npz) return matrix_member({}, matrix);
  if (matrix.spec() != nullptr) return matrix_member("A", matrix);
  for (const Member& member : input.members) {
    if (member.matrix.name() == matrix.name() && is_identifier(member.name)) {
      return matrix_member(member.name, matrix);
    }
  }
  const std::string stem = std::filesystem::path(input.name).stem();
  return matrix_member(is_identifier(stem) ? stem : "data", matrix);
}

/// Whether it is sparse or an operator, and would take over 256 MiB as a dense matrix.
bool is_large_when_dense(const Member& member) {
  const Reader& matrix = member.matrix;
  return (matrix.is_sparse() || matrix.spec() != nullptr) &&
         static_cast<double>(matrix.layout().column_bytes()) * static_cast<double>(matrix.cols()) >
             0x1p28;
}

}  // namespace

std::vector<std::string> convert(const ConvertOptions& options) {
  const Arguments arguments = sort_arguments(options.arguments);
  const bool assembling = !arguments.assignments.empty();
  if (assembling && options.transpose) {
    throw UsageError("--transpose applies to one matrix; with NAME=FILE, use --signals-in-rows");
  }
  if (!assembling && options.signals_in_rows) {
    throw UsageError("--signals-in-rows applies to NAME=FILE; for one matrix, use --transpose");
  }
  const auto format_or = [&](Format fallback) {
    return output_format(options.output, options.to, fallback);
  };
  if (!holds_bundle(format_or(Format::npz)) && assembling) {
    throw UsageError("NAME=FILE makes a bundle, so the output must be .npz or .mat");
  }
  Output output(options.output, arguments.all_files);
  bool joined = false;
  Input input = open_files(arguments.files, joined);
  if (!input.model.empty()) {
    if (assembling || options.transpose)
      throw UsageError(input.name + " is a model, which can only change format");
    write_model(read_model(input), output, format_or(input.format));
    return {};
  }
  if (assembling) assemble(input, arguments.assignments, options.signals_in_rows);

  const bool several = input.container && !options.transpose;
  const bool needs_bundle = assembling || (several && input.members.size() > 1) ||
                            std::ranges::any_of(input.members, is_large_when_dense);
  const Format format = format_or(needs_bundle ? Format::npz : Format::npy);
  const std::unique_ptr<Writer> writer = make_writer(output, format);
  const bool lone_sparse =
      !assembling && input.members.size() == 1 && input.members[0].matrix.is_sparse();
  if (!several || !holds_bundle(format) || lone_sparse) {
    const Reader matrix = options.transpose ? input.matrix(joined ? "x_hat" : "")
                                            : input.array(joined ? "x_hat" : "");
    input.members = {lone_member(input, options.transpose ? matrix.transposed() : matrix, format)};
    input.stages.clear();
  }
  std::vector<std::string> left_out;
  for (const Member& member : input.members) {
    if (writer->pass_on(member)) continue;
    left_out.push_back(std::format("{} ({})", printable(member.name), member.description));
  }
  if (left_out.size() == input.members.size()) {
    throw Error(std::format("{} has nothing that a .{} file can take; it holds {}", input.name,
                            format_name(format), input.contents()));
  }
  writer->finish(input.stages);
  return left_out;
}

}  // namespace stela
