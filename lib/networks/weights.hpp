#pragma once

#include "model/dictionary.hpp"

// N×M matrices that carry a residual back to the coefficients, for a dictionary of unit columns.
namespace stela {

/// Aᴴ.
Array adjoint_weights(const Dictionary& a);
/// A†.
Array pinv_weights(const Dictionary& a);
/// ALISTA's Wᴴ, which minimises ‖WᴴA‖ subject to a unit diagonal (Liu, Chen, Wang and Yin, 2019).
Array analytic_weights(const Dictionary& a);
/// HyperLISTA's Wᴴ = AᴴGᴴG, for the G that brings the Gram matrix of GA nearest to I among those
/// that leave GA with unit columns (Chen, Liu, Wang and Yin, 2021).
Array symmetric_weights(const Dictionary& a);

/// (AAᴴ + εI)^(−1/2) on the range of A, as an M×M matrix.
Array whitening_matrix(const Dictionary& a, double epsilon);

}  // namespace stela
