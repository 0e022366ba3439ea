#pragma once

#include "io/writer.hpp"
#include "model/kinds.hpp"

// An operator in a bundle is a few small arrays: A_kind, A_shape, A_kernel, A_mask and its flags.
namespace stela {

/// The A of a file, be it dense, sparse or described. `complex_signals` is as for Operator.
Operator read_operator(const Reader& a, bool complex_signals);

/// What Writer::write() takes to store an operator. Throws as operator_layout() does.
Reader operator_reader(std::string name, OperatorSpec spec);

/// Replaces the arrays that describe an operator with one member.
void gather_operators(Input& input);
void write_operator(Writer& bundle, const std::string& name, const OperatorSpec& spec);

}  // namespace stela
