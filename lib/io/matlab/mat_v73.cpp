// Version 7.3 is HDF5, from which any block can be read. matio gives up on a file with an object.
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <format>
#include <optional>

#include "io/entries/sparse.hpp"
#include "io/matlab/matio_call.hpp"
#include "io/matlab/versions.hpp"
#include "io/stream/temporary.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

STELA_DEFER(H5Aexists);
STELA_DEFER(H5Aget_space);
STELA_DEFER(H5Aget_type);
STELA_DEFER(H5Aopen);
STELA_DEFER(H5Aread);
STELA_DEFER(H5Dget_space);
STELA_DEFER(H5Dget_type);
STELA_DEFER(H5Dread);
STELA_DEFER(H5Fopen);
STELA_DEFER(H5Gget_info);
STELA_DEFER(H5Idec_ref);
STELA_DEFER(H5Lexists);
STELA_DEFER(H5Lget_name_by_idx);
STELA_DEFER(H5Oopen);
STELA_DEFER(H5Screate_simple);
STELA_DEFER(H5Sget_simple_extent_dims);
STELA_DEFER(H5Sget_simple_extent_npoints);
STELA_DEFER(H5Sselect_hyperslab);
STELA_DEFER(H5Tcopy);
STELA_DEFER(H5Tcreate);
STELA_DEFER(H5Tget_class);
STELA_DEFER(H5Tget_size);
STELA_DEFER(H5Tinsert);
STELA_DEFER(H5Tis_variable_str);
// HDF5's macros for these three also start the library, through names that differ by release.
constexpr unsigned kReadOnly = 0;
STELA_DEFER(H5T_NATIVE_DOUBLE_g);
STELA_DEFER(H5T_NATIVE_FLOAT_g);

template <class Status>
Status checked(Status status) {
  if (status < 0) throw Error("the MATLAB file is damaged or cut short");
  return status;
}

/// Any open HDF5 object. Use it within a MatioCall.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(new hid_t(checked(id)), close) {}
  operator hid_t() const { return *id_; }

  bool has(const char* attribute) const { return checked(H5Aexists(*this, attribute)) > 0; }

 private:
  static void close(const hid_t* id) {
    const MatioCall call;
    H5Idec_ref(*id);
    delete id;
  }

  std::shared_ptr<const hid_t> id_;
};

/// An attribute of one value, as that type.
void read_attribute(const Handle& object, const char* name, hid_t type, void* into) {
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 ? 0 : -1);
  checked(H5Aread(attribute, type, into));
}

std::string class_of(const Handle& object) {
  if (!object.has("MATLAB_class")) return "unknown";
  std::array<char, 256> name{};
  const Handle type(H5Aget_type(Handle(H5Aopen(object, "MATLAB_class", H5P_DEFAULT))));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 ||
      H5Tget_size(type) >= name.size()) {
    return "unknown";
  }
  read_attribute(object, "MATLAB_class", type, name.data());
  return name.data();
}

/// HDF5 lists the axes last to first.
Shape shape_of(const Handle& dataset) {
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  const int rank =
      checked(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), lengths.data(), nullptr));
  return {lengths.rend() - rank, lengths.rend()};
}

class DatasetStorage : public Storage {
 public:
  DatasetStorage(const Layout& layout, Handle dataset, Shape shape)
      : Storage(layout), dataset_(std::move(dataset)), shape_(std::move(shape)) {}

  /// Each read unpacks every compressed chunk that it touches.
  size_t strip_bytes() const override { return 32 << 20; }

  /// Of more than two axes, only whole columns are asked for.
  void read(size_t top, size_t left, const Array& block) override {
    std::vector<hsize_t> start(shape_.size());
    std::vector<hsize_t> count(shape_.rbegin(), shape_.rend());
    if (shape_.size() > 1) std::tie(start.front(), count.front()) = std::pair(left, block.cols());
    if (shape_.size() < 3) std::tie(start.back(), count.back()) = std::pair(top, block.rows());
    const MatioCall call;
    const Handle space(H5Dget_space(dataset_));
    checked(
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    const Handle memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    // A part that the file lacks would be left as it is.
    if (block.complex()) std::fill_n(block.data(), block.layout().bytes(), std::byte{});
    checked(H5Dread(dataset_, entry_type(), memory, space, H5P_DEFAULT, block.data()));
  }

 private:
  Handle entry_type() const {
    const hid_t real =
        stored().precision == Precision::f32 ? H5T_NATIVE_FLOAT_g : H5T_NATIVE_DOUBLE_g;
    if (!stored().complex) return Handle(H5Tcopy(real));
    Handle pair(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(real)));
    H5Tinsert(pair, "real", 0, real);
    H5Tinsert(pair, "imag", H5Tget_size(real), real);
    return pair;
  }

  Handle dataset_;
  Shape shape_;
};

/// One variable of an open file.
class Variable {
 public:
  Variable(const Handle& file, std::string name, const Input& input, size_t file_bytes)
      : name_(std::move(name)),
        full_name_(variable_name(input, name_)),
        object_(H5Oopen(file, name_.c_str(), H5P_DEFAULT)),
        class_(class_of(object_)),
        file_bytes_(file_bytes) {}

  Member member() const {
    const bool integer = class_.starts_with("int") || class_.starts_with("uint");
    const bool numeric = (integer && is_digit(class_.back())) || class_ == "double" ||
                         class_ == "single" || class_ == "logical" || class_ == "char";
    if (!numeric || object_.has("MATLAB_object_decode")) return {name_, other_description()};
    const std::string type = integer ? class_ : class_ == "logical" ? "bool" : "";
    if (object_.has("MATLAB_sparse")) return matrix_member(name_, sparse(), type);
    if (const Shape shape = shape_of(object_); shape.empty() || shape.size() > kMostAxes)
      return {name_, shape_text(shape) + " " + class_};
    const Reader numbers =
        object_.has("MATLAB_empty") ? none() : dense(object_, class_ == "single");
    return class_ == "char" ? text_member(name_, numbers) : matrix_member(name_, numbers, type);
  }

 private:
  std::string other_description() const {
    if (class_ == "function_handle") return "a function handle";
    if (class_ == "cell") return "a cell array";
    return class_ == "struct" ? "a struct" : "an object of class " + printable(class_);
  }

  Reader none() const { return {full_name_, Array(Layout{0, 0})}; }

  Reader dense(const Handle& dataset, bool single) const {
    const Shape shape = shape_of(dataset);
    checked(shape.empty() ? -1 : 0);
    check_plausible(shape, file_bytes_);
    const bool complex = H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_COMPOUND;
    const Layout layout =
        reshaped(Layout{0, 0, complex, single ? Precision::f32 : Precision::f64}, shape);
    return from_fortran_order(
        {full_name_, std::make_shared<DatasetStorage>(layout, dataset, shape)}, shape);
  }

  /// A group of compressed columns. One without entries has only "jc".
  Reader sparse() const {
    const auto part = [&](const char* name) {
      const bool present = checked(H5Lexists(object_, name, H5P_DEFAULT)) > 0;
      return present ? dense(Handle(H5Oopen(object_, name, H5P_DEFAULT)), false) : none();
    };
    const Reader data = part("data");
    const Reader starts = part("jc");
    double rows = 0;
    read_attribute(object_, "MATLAB_sparse", H5T_NATIVE_DOUBLE_g, &rows);
    require_sound(entry_count(starts.shape()) > 0);
    const Layout layout{to_index(rows), entry_count(starts.shape()) - 1, data.layout().complex};
    const auto load =
        std::bind_front(from_compressed, layout, /*by_column=*/true, data, part("ir"), starts);
    return {full_name_, std::make_shared<SparseStorage>(layout, load)};
  }

  std::string name_;
  std::string full_name_;
  Handle object_;
  std::string class_;
  size_t file_bytes_;
};

}  // namespace

void open_mat_v73(Bytes& bytes, Input& input) {
  std::optional<TemporaryName> copy;  // HDF5 opens only files that have a name
  if (bytes.path().empty()) {
    const Descriptor file = copy.emplace().create_private();
    bytes.for_each_block([&](auto block) { write_scratch(file, block); }, "its copy");
  }
  const MatioCall call;
  const Handle file(H5Fopen((copy ? copy->path() : bytes.path()).c_str(), kReadOnly, H5P_DEFAULT));
  H5G_info_t root{};
  checked(H5Gget_info(file, &root));
  for (hsize_t index = 0; index < root.nlinks; ++index) {
    std::array<char, 4096> name{};
    checked(H5Lget_name_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, index, name.data(),
                               name.size(), H5P_DEFAULT));
    // "#refs#" and "#subsystem#" hold the contents of cells and objects.
    if (name[0] != '#')
      input.members.push_back(Variable(file, name.data(), input, bytes.size()).member());
  }
}

}  // namespace stela
