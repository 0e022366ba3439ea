
#include <algorithm>
#include <array>
#include <climits>
#include <format>

#include "io/json.hpp"
#include "io/matlab/mat.hpp"
#include "io/matlab/mat_decode.hpp"
#include "io/matlab/mat_frame.hpp"
#include "io/matlab/mat_hdf5.hpp"
#include "io/matlab/matio_call.hpp"
#include "io/numpy/npy.hpp"
#include "io/storage.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

/// A variable whose header has been read.
struct Variable {
  std::shared_ptr<mat_t> file;
  std::shared_ptr<matvar_t> header;

  MatVariable read() const {
    const MatioCall call;
    MatVariable whole(Mat_VarRead(file.get(), header->name));
    call.check(whole && whole->data != nullptr && whole->class_type == header->class_type &&
               whole->rank == 2 && std::equal(whole->dims, whole->dims + 2, header->dims));
    return whole;
  }

  Array load(const Layout& layout) const {
    const double entries = static_cast<double>(layout.rows) * static_cast<double>(layout.cols);
    const bool sparse = header->class_type == MAT_C_SPARSE;
    require_memory((sparse ? 1 : 2) * entries * static_cast<double>(reshaped(layout, 1, 1).bytes()),
                   std::format("a {} matrix", layout.shape()));
    const MatVariable whole = read();
    if (sparse) return densify(*whole, layout);
    return decode_data(*whole, whole->data, layout.rows, layout.cols)
        .as(layout.precision, layout.complex);
  }
};

/// Version 7.3 is HDF5, from which any block can be read.
class BlockStorage : public Storage {
 public:
  BlockStorage(const Layout& layout, Variable variable, const Element& element)
      : Storage({layout}), variable_(std::move(variable)), element_(element) {}

  bool prepare(bool /*whole_columns*/) override { return false; }
  /// Each read unpacks every compressed chunk that it touches.
  size_t strip_bytes() const override { return 32 << 20; }

  void read(size_t top, size_t left, const Array& block) override {
    std::array start{static_cast<int>(top), static_cast<int>(left)};
    std::array stride{1, 1};
    std::array edge{static_cast<int>(block.rows()), static_cast<int>(block.cols())};
    const size_t part = block.rows() * block.cols() * element_.size;
    const auto raw = allocate(part * block.layout().group());
    mat_complex_split_t parts{raw.get(), raw.get() + part};
    const MatioCall call;
    call.check(Mat_VarReadData(variable_.file.get(), variable_.header.get(),
                               block.complex() ? &parts : parts.Re, start.data(), stride.data(),
                               edge.data()) == 0);
    decode_parts(element_, parts, block);
  }

 private:
  Variable variable_;
  Element element_;
};

std::string other_class_name(matio_classes matlab_class) {
  if (matlab_class == MAT_C_CELL) return "cell array";
  if (matlab_class == MAT_C_STRUCT) return "struct";
  return matlab_class == MAT_C_CHAR ? "text" : "object";
}

Member describe(const Variable& variable, const Input& input, size_t file_size) {
  const matvar_t& header = *variable.header;
  const bool sparse = header.class_type == MAT_C_SPARSE;
  const Element element = sparse ? Element{} : element_of(header.class_type);
  const std::vector<size_t> shape(header.dims, header.dims + (header.dims ? header.rank : 0));
  Member member;
  member.name = header.name;
  member.description = std::format("{} {}{}{}", shape_text(shape), sparse ? "sparse " : "",
                                   header.isComplex != 0 ? "complex " : "",
                                   !element.supported()    ? other_class_name(header.class_type)
                                   : header.isLogical != 0 ? "bool"
                                                           : element.name());
  if (!element.supported() || shape.size() != 2) return member;

  Layout layout = element.layout(shape[0], shape[1]);
  layout.complex = header.isComplex != 0;
  const double entries = static_cast<double>(shape[0]) * static_cast<double>(shape[1]);
  constexpr double best_compression = 1100;  // deflate packs at most 1032 bytes into one
  if (std::max(shape[0], shape[1]) > INT_MAX ||
      (!sparse && entries > best_compression * static_cast<double>(file_size))) {
    throw Error(std::format("{} claims to be {}, which the file is too small to hold",
                            printable(member.name), member.description));
  }
  const bool in_blocks = !sparse && Mat_GetVersion(variable.file.get()) == MAT_FT_MAT73;
  member.matrix =
      Reader(input.name + ":" + printable(member.name),
             in_blocks ? std::make_shared<BlockStorage>(layout, variable, element)
                       : loaded_storage({layout}, [=] { return variable.load(layout); }));
  return member;
}

/// The text is ASCII, though MATLAB saves it again with two bytes to a character.
std::string read_meta(const Variable& variable) {
  check_json_size(std::max(variable.header->dims[0], variable.header->dims[1]));
  const MatVariable whole = variable.read();
  std::string text(static_cast<const char*>(whole->data), whole->nbytes);
  std::erase(text, '\0');
  return text;
}

std::vector<Variable> list_variables(const std::string& path, MatVersion version, size_t least) {
  const MatioCall call;
  const std::shared_ptr<mat_t> file = MatFile(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  call.check(file != nullptr);
  std::vector<Variable> variables;
  while (MatVariable header{Mat_VarReadNextInfo(file.get())}) {
    variables.push_back({file, std::move(header)});
    call.forget();  // what matio cannot make of an object does not spoil the matrices beside it
  }
  call.check(variables.size() >= least);
  // MATLAB keeps its own data on objects in a variable without a name.
  std::erase_if(variables, [](const Variable& variable) {
    return variable.header->name == nullptr || *variable.header->name == '\0';
  });
  for (Variable& variable : variables) {
    const matio_classes matlab_class = variable.header->class_type;
    if (version == MatVersion::v73 && matlab_class == MAT_C_EMPTY)
      recover_class(path, *variable.header);
    // Version 4 keeps a sparse matrix's shape among its entries.
    if (version == MatVersion::v4 && matlab_class == MAT_C_SPARSE) {
      variable.header = MatVariable(Mat_VarRead(file.get(), variable.header->name));
      call.check(variable.header && variable.header->name != nullptr);
    }
  }
  return variables;
}

}  // namespace

void open_mat(const std::shared_ptr<Bytes>& bytes, Input& input) {
  const MatVersion version = mat_version(bytes->text(0, 128));
  const size_t least = version == MatVersion::v73 ? 0 : count_mat_variables(*bytes, version);
  std::optional<TemporaryName> copy;  // matio opens files by name only
  if (bytes->path().empty()) {
    const Descriptor file = copy.emplace().create_private();
    bytes->for_each_block([&](auto block) { file.write(block, "a copy of it to TMPDIR"); },
                          "its copy");
  }
  for (const Variable& variable :
       list_variables(copy ? copy->path() : bytes->path(), version, least)) {
    const matvar_t& header = *variable.header;
    if (header.name == std::string_view(kMatMeta) && header.class_type == MAT_C_CHAR &&
        header.rank == 2) {
      input.stages = stages_from_json(read_meta(variable));
    } else {
      input.members.push_back(describe(variable, input, bytes->size()));
    }
  }
}

}  // namespace stela
