#include <algorithm>
#include <climits>
#include <format>

#include "io/entries/sparse.hpp"
#include "io/json.hpp"
#include "io/matlab/mat.hpp"
#include "io/matlab/mat_decode.hpp"
#include "io/matlab/mat_frame.hpp"
#include "io/matlab/mat_hdf5.hpp"
#include "io/matlab/matio_call.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

/// A variable whose header has been read.
struct Variable {
  std::shared_ptr<mat_t> file;
  std::shared_ptr<matvar_t> header;

  Shape shape() const { return {header->dims, header->dims + (header->dims ? header->rank : 0)}; }

  MatVariable read() const {
    const MatioCall call;
    MatVariable whole(Mat_VarRead(file.get(), header->name));
    call.check(whole && whole->data != nullptr && whole->class_type == header->class_type &&
               std::ranges::equal(std::span(whole->dims, whole->rank), shape()));
    return whole;
  }

  Array load(const Layout& layout) const {
    require_memory(2 * static_cast<double>(layout.bytes()),
                   std::format("a {} array", shape_text(shape())));
    const MatVariable whole = read();
    return decode_data(*whole, whole->data, layout.rows, layout.cols)
        .as(layout.precision, layout.complex);
  }

  /// It is ASCII, though MATLAB saves it with two bytes to a character.
  std::string text() const {
    check_json_size(entry_count(shape()));
    if (entry_count(shape()) == 0) return {};
    const MatVariable whole = read();
    std::string characters(static_cast<const char*>(whole->data), whole->nbytes);
    std::erase(characters, '\0');
    return characters;
  }
};

/// Version 7.3 is HDF5, from which any block can be read.
class BlockStorage : public Storage {
 public:
  BlockStorage(const Layout& layout, Variable variable, const Element& element)
      : Storage(layout), variable_(std::move(variable)), element_(element) {}

  /// Each read unpacks every compressed chunk that it touches.
  size_t strip_bytes() const override { return 32 << 20; }

  /// Of more than two axes, only whole columns are asked for.
  void read(size_t top, size_t left, const Array& block) override {
    const Shape shape = variable_.shape();
    std::vector<int> start(shape.size(), 0);
    std::vector<int> stride(shape.size(), 1);
    std::vector<int> edge(shape.begin(), shape.end());
    start.front() = static_cast<int>(top);
    start.back() = static_cast<int>(left);
    if (shape.size() == 2) edge.front() = static_cast<int>(block.rows());
    edge.back() = static_cast<int>(block.cols());
    const size_t part = block.rows() * block.cols() * element_.size;
    const auto raw = allocate(part * block.layout().group());
    mat_complex_split_t parts{raw.get(), raw.get() + part};
    const bool direct = element_.native() && !block.complex();
    void* data = direct ? block.data() : block.complex() ? &parts : parts.Re;
    const MatioCall call;
    call.check(Mat_VarReadData(variable_.file.get(), variable_.header.get(), data, start.data(),
                               stride.data(), edge.data()) == 0);
    if (direct) return;
    const Array numbers = decode_data(element_, block.complex(), data, block.rows(), block.cols());
    std::copy_n(numbers.data(), block.layout().bytes(), block.data());
  }

 private:
  Variable variable_;
  Element element_;
};

std::string other_class_name(matio_classes matlab_class) {
  if (matlab_class == MAT_C_CELL) return "cell array";
  if (matlab_class == MAT_C_STRUCT) return "struct";
  if (matlab_class == MAT_C_FUNCTION) return "function handle";
  return matlab_class == MAT_C_CHAR ? "text" : "object";
}

std::shared_ptr<Storage> storage_of(const Variable& variable, const Layout& layout,
                                    const Element& element) {
  if (variable.header->class_type == MAT_C_SPARSE) {
    return std::make_shared<SparseStorage>(layout,
                                           [=] { return decode_sparse(*variable.read(), layout); });
  }
  if (Mat_GetVersion(variable.file.get()) == MAT_FT_MAT73) {
    return std::make_shared<BlockStorage>(layout, variable, element);
  }
  return loaded_storage(layout, [=] { return variable.load(layout); });
}

Member describe(const Variable& variable, const Input& input, size_t file_size) {
  const matvar_t& header = *variable.header;
  const bool sparse = header.class_type == MAT_C_SPARSE;
  const Element element = sparse ? Element{} : element_of(header.class_type);
  const Shape shape = variable.shape();
  Member member{header.name};
  member.description = std::format("{} {}{}{}", shape_text(shape), sparse ? "sparse " : "",
                                   header.isComplex != 0 ? "complex " : "",
                                   !element.supported()    ? other_class_name(header.class_type)
                                   : header.isLogical != 0 ? "bool"
                                                           : element.name());
  if (header.class_type == MAT_C_CHAR) member.text = [variable] { return variable.text(); };
  if (!element.supported() || shape.size() < 2 || shape.size() > (sparse ? 2 : kMostAxes))
    return member;

  double entries = 1;
  for (const size_t length : shape) entries *= static_cast<double>(length);
  constexpr double best_compression = 1100;  // deflate packs at most 1032 bytes into one
  if (std::ranges::max(shape) > INT_MAX ||
      (!sparse && entries > best_compression * static_cast<double>(file_size))) {
    throw Error(std::format("{} claims to be {}, which the file is too small to hold",
                            printable(member.name), member.description));
  }
  Layout layout = reshaped(element.layout(0, 0), shape);
  layout.complex = header.isComplex != 0;
  member.matrix = from_fortran_order(
      {input.name + ":" + printable(member.name), storage_of(variable, layout, element)}, shape);
  return member;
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
  for (const Variable& variable : variables) {
    if (version == MatVersion::v73 && variable.header->class_type == MAT_C_EMPTY)
      recover_class(path, *variable.header);
  }
  return variables;
}

void open_with_matio(Bytes& bytes, MatVersion version, Input& input) {
  const size_t least = version == MatVersion::v73 ? 0 : count_mat_variables(bytes);
  std::optional<TemporaryName> copy;  // matio opens files by name only
  if (bytes.path().empty()) {
    const Descriptor file = copy.emplace().create_private();
    bytes.for_each_block([&](auto block) { write_scratch(file, block); }, "its copy");
  }
  for (const Variable& variable :
       list_variables(copy ? copy->path() : bytes.path(), version, least))
    input.members.push_back(describe(variable, input, bytes.size()));
}

}  // namespace

bool is_mat(std::string_view head) {
  return mat_version(head) != MatVersion::other || is_mat_v4(head);
}

void open_mat(const std::shared_ptr<Bytes>& bytes, Input& input) {
  const MatVersion version = mat_version(bytes->text(0, 128));
  version == MatVersion::other ? open_mat_v4(bytes, input)
                               : open_with_matio(*bytes, version, input);
  if (const Member* meta = input.member(kMatMeta); meta != nullptr && meta->text) {
    input.stages = stages_from_json(meta->text);
    std::erase_if(input.members, [](const Member& member) { return member.name == kMatMeta; });
  }
}

}  // namespace stela
