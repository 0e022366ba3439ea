#pragma once

#include <functional>

#include "io/writer.hpp"

// A bundle holds a sparse matrix or an operator as several arrays, whose names share a prefix:
// A_format, A_shape, A_data and so on. One of them, its label, is text that says what they are.
namespace stela {

/// The arrays of one such member. Those that are taken leave the input.
class Parts {
 public:
  Parts(Input& input, std::string prefix, std::string name, std::string label)
      : input_(input),
        prefix_(std::move(prefix)),
        name_(std::move(name)),
        label_(std::move(label)) {}

  /// For messages: "data.npz:A".
  const std::string& name() const { return name_; }
  const std::string& label() const { return label_; }

  bool has(std::string_view part) const;
  /// Absent if there is no such part.
  Reader take(std::string_view part);
  /// Throws an Error if there is none.
  Reader require(std::string_view part);
  /// A part that is a short list of whole numbers.
  Shape sizes(std::string_view part);

 private:
  Input& input_;
  std::string prefix_;
  std::string name_;
  std::string label_;
};

/// Wherever a text array PREFIX_`label` holds one of `known`, and PREFIX_shape lies beside it, puts
/// what `assemble` makes of the parts in their place. Parts without a prefix make up A.
void gather_parts(Input& input, const std::string& label, const std::vector<std::string>& known,
                  const std::function<Member(Parts&)>& assemble);

void write_label(Writer& bundle, const std::string& name, std::string_view text);
void write_sizes(Writer& bundle, const std::string& name, std::span<const size_t> sizes);

}  // namespace stela
