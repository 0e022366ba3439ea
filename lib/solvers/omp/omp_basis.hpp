#pragma once

#include <array>
#include <vector>

#include "model/columns.hpp"

namespace stela {

/// The factorisation Q·R of some columns of A, grown by Gram-Schmidt and seen through Aᵀ: it keeps
/// the images Aᵀqᵢ, whose chosen entries are the rows of R.
class OmpBasis {
 public:
  explicit OmpBasis(const Columns& a) : a_(a), scratch_(a.cols()), head_starts_(a.cols()) {}

  void clear();
  size_t size() const { return chosen_.size(); }
  size_t chosen(size_t i) const { return chosen_[i]; }
  const Vector<>& image(size_t i) const { return images_[i]; }

  /// Appends a column, unless it depends on those before it.
  bool add(size_t col);

  /// add() spends its time reading the images. This reads them once for four columns that are
  /// likely to be added, and leaves add() only the later ones.
  void prepare(const std::array<size_t, 4>& cols);
  bool is_prepared(size_t col) const { return head_starts_[col].sum != nullptr; }

  /// Solves R·x = y into the chosen entries of x.
  void solve(std::span<const double> y, std::span<double> x) const;

 private:
  /// −Σ (qᵢᵀa)·Aᵀqᵢ over the first `images`, for some column a.
  struct HeadStart {
    const double* sum = nullptr;
    size_t images = 0;
  };

  const Columns& a_;
  std::vector<size_t> chosen_;
  std::vector<Vector<>> images_;  // this and sums_ keep their storage when cleared
  std::vector<Vector<>> sums_;
  std::vector<size_t> prepared_;
  Vector<> scratch_;
  std::vector<HeadStart> head_starts_;
  std::vector<const double*> terms_;
  std::vector<double> factors_;
};

}  // namespace stela
