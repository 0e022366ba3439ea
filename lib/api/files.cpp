#include "api/files.hpp"

#include "io/model_file.hpp"
#include "io/writer.hpp"
#include "networks/inference.hpp"

namespace stela {

Array load_array(const std::string& file) { return open_input(file).matrix().read(); }

void save_array(const Array& array, const std::string& path, const std::string& name) {
  Output output(path);
  const auto writer = make_writer(output, output_format(path, {}, Format::npy));
  writer->write(name, array);
  writer->finish({});
}

Model load_model(const std::string& file) {
  const Input input = open_input(file);
  Model model = read_model(input);
  naming(input.name, [&] { check_model(model); });
  return model;
}

void save_model(const Model& model, const std::string& path) {
  Output output(path);
  write_model(model, output,
              output_format(path, {}, needs_npz(model) ? Format::npz : Format::json));
}

}  // namespace stela
