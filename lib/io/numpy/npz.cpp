#include "io/numpy/npz.hpp"

#include <set>

#include "io/json.hpp"
#include "io/numpy/npy.hpp"
#include "io/numpy/npy_header.hpp"
#include "io/numpy/scipy_sparse.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

constexpr const char* kMeta = "meta.json";
constexpr const char* kModel = "model.json";

bool is_npy(Bytes& bytes) { return bytes.text(0, kNpyMagic.size()) == kNpyMagic; }

/// When NumPy saves a bundle again, it turns the JSON into an array of one string.
std::string read_json(const std::shared_ptr<Bytes>& bytes) {
  check_json_size(bytes->size());
  const Member array = is_npy(*bytes) ? open_npy(bytes, {}) : Member();
  return array.text ? array.text() : bytes->text();
}

void add_entry(const ZipEntry& entry, const std::string& name, Input& input) {
  if (name == kMeta) {
    input.stages = stages_from_json([&] { return read_json(entry.bytes); });
  } else if (name == kModel) {
    input.model = read_json(entry.bytes);
  } else {
    Member member{.description = "not a NumPy array"};
    if (is_npy(*entry.bytes)) member = open_npy(entry.bytes, input.name + ":" + printable(name));
    member.name = name;
    member.raw = entry.bytes;
    member.raw_suffix = entry.name.substr(name.size());
    input.members.push_back(std::move(member));
  }
}

}  // namespace

void open_npz(const std::shared_ptr<Bytes>& bytes, Input& input) {
  std::set<std::string> names;
  for (const ZipEntry& entry : list_zip(bytes)) {
    const std::string name =
        entry.name.substr(0, entry.name.size() - (entry.name.ends_with(".npy") ? 4 : 0));
    if (!names.insert(name).second) throw Error("it holds two arrays called " + excerpt(name));
    naming(printable(name), [&] { add_entry(entry, name, input); });
  }
  if (names.contains("[Content_Types].xml") || names.contains("content.xml")) {
    throw Error("it is a spreadsheet or another office document; save the sheet as CSV");
  }
  gather_sparse_matrices(input);
}

void NpzWriter::start(const std::string& name, const RawArray& array) {
  const std::string header = make_npy_header(array);
  zip_.begin(name + ".npy", header.size() + array.bytes());
  zip_.write(header);
}

void NpzWriter::put(const Array& entries) {
  zip_.write({entries.data(), entries.layout().bytes()});
}

void NpzWriter::write_raw(const std::string& name, const RawArray& array, const void* entries) {
  announce(name);
  start(name, array);
  zip_.write({static_cast<const std::byte*>(entries), array.bytes()});
}

bool NpzWriter::put_sparse(const std::string& name, const SparseMatrix& matrix) {
  // Signals stay arrays that numpy.load gives as they are.
  if (name == "b" || name == "x" || name == "x_hat") return false;
  write_scipy_sparse(*this, name, matrix);
  return true;
}

bool NpzWriter::pass_on(const Member& member) {
  if (!member.raw) return Writer::pass_on(member);
  announce(member.name);
  zip_.begin(member.name + member.raw_suffix, member.raw->size());
  member.raw->for_each_block([&](auto block) { zip_.write(block); },
                             member.matrix ? member.matrix.name() : member.name);
  return true;
}

void NpzWriter::write_text(const std::string& name, std::string_view text) {
  zip_.begin(name, text.size());
  zip_.write(text);
}

void NpzWriter::write_model_json(std::string_view json) { write_text(kModel, json); }

void NpzWriter::end(const std::vector<Record>& stages) {
  if (!stages.empty()) write_text(kMeta, stages_to_json(stages));
  zip_.finish();
}

}  // namespace stela
