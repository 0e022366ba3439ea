#pragma once

#include <matio.h>

#include <memory>
#include <mutex>

#include "io/matlab/deferred.hpp"

namespace stela {

STELA_DEFER(Mat_Close);
STELA_DEFER(Mat_CreateVer);
STELA_DEFER(Mat_LogInitFunc);
STELA_DEFER(Mat_Open);
STELA_DEFER(Mat_VarCreate);
STELA_DEFER(Mat_VarFree);
STELA_DEFER(Mat_VarRead);
STELA_DEFER(Mat_VarReadNextInfo);
STELA_DEFER(Mat_VarWrite);

struct CloseMatio {
  void operator()(mat_t* file) const;
  void operator()(matvar_t* variable) const;
};
using MatFile = std::unique_ptr<mat_t, CloseMatio>;
using MatVariable = std::unique_ptr<matvar_t, CloseMatio>;

/// The scope of some calls to matio or HDF5, neither of which is thread-safe. matio reports many
/// failures only by logging them.
class MatioCall {
 public:
  MatioCall();
  /// Throws an Error unless `succeeded` and nothing has been logged.
  void check(bool succeeded) const;

 private:
  std::lock_guard<std::recursive_mutex> lock_;
};

}  // namespace stela
