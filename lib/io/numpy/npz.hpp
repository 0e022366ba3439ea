#pragma once

#include <memory>
#include <string>

#include "io/stream/zip.hpp"
#include "io/writer.hpp"

namespace stela {

/// Fills in the members, stages and model of an .npz file.
void open_npz(const std::shared_ptr<Bytes>& bytes, Input& input);

class NpzWriter : public Writer {
 public:
  explicit NpzWriter(Output& output) : Writer(output, Format::npz), zip_(output) {}

  /// Makes the archive a model.
  void write_model_json(std::string_view json);
  bool pass_on(const Member& member) override;
  void write_raw(const std::string& name, const RawArray& array, const void* entries) override;

 private:
  void start(const std::string& name, const RawArray& array) override;
  void put(const Array& entries) override;
  bool put_sparse(const std::string& name, const SparseMatrix& matrix) override;
  void end(const std::vector<Record>& stages) override;
  void write_text(const std::string& name, std::string_view text);

  ZipWriter zip_;
};

}  // namespace stela
