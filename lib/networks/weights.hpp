#pragma once

#include "networks/problem.hpp"

// N×M matrices that carry a residual back to the coefficients, for a dictionary of unit columns.
namespace stela {

extern const Weighting kAdjoint;
extern const Weighting kPseudoinverse;

/// Aᴴ(AAᴴ + εI)⁻¹, which is A† for ε = 0.
Array regularised_inverse(const Dictionary& a, double epsilon);
/// The same in the precision of the problem's entries, where that is enough.
Array regularised_inverse(const Problem& problem, double epsilon);

/// w with its rows scaled so that w·a has a unit diagonal. For w = A† these are ALISTA's weights,
/// which minimise ‖WA‖ under that constraint (Liu, Chen, Wang and Yin, 2019).
Array with_unit_diagonal(const Array& w, const Array& a);

/// HyperLISTA's Wᴴ = AᴴGᴴG, for the G that brings the Gram matrix of GA nearest to I among those
/// that leave GA with unit columns (Chen, Liu, Wang and Yin, 2021).
Array symmetric_weights(const Dictionary& a);

/// (AAᴴ + εI)^(−1/2) on the range of A, as an M×M matrix.
Array whitening_matrix(const Dictionary& a, double epsilon);

}  // namespace stela
