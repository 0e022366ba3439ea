#include "io/matlab/mat_hdf5.hpp"

#include <hdf5.h>

#include <array>

#include "io/matlab/mat_decode.hpp"

namespace stela {
namespace {

/// Any open HDF5 object.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

std::string class_name(hid_t dataset) {
  if (H5Aexists(dataset, "MATLAB_class") <= 0) return {};
  const Handle attribute(H5Aopen(dataset, "MATLAB_class", H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  std::array<char, 16> name{};
  const bool short_text = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
                          H5Aget_storage_size(attribute) < name.size();
  return short_text && H5Aread(attribute, type, name.data()) >= 0 ? name.data() : "";
}

}  // namespace

void recover_class(const std::string& path, matvar_t& header) {
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Handle dataset(H5Oopen(file, header.name, H5P_DEFAULT));
  if (H5Iget_type(dataset) != H5I_DATASET || H5Aexists(dataset, "MATLAB_empty") != 0) return;
  const std::string name = class_name(dataset);
  header.class_type = numeric_class(name);
  header.isLogical = name == "logical" ? 1 : 0;
  header.isComplex = H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_COMPOUND ? 1 : 0;
}

}  // namespace stela
