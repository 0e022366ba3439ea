#include "io/model_file.hpp"

#include <cmath>
#include <limits>

#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

namespace {

const std::string kSamples = STELA_SOURCE_DIR "/data/samples/";

std::string refusal(const std::string& fields) {
  return error_of([&] { read_model(input_of(R"({"format": "stela-model", )" + fields + "}")); });
}

}  // namespace

TEST_CASE("model files: the stored samples still open") {
  for (const char* name : {"model.json", "model.npz"}) {
    const Model model = read_model(open_input(kSamples + name));
    CHECK(model.method == "lstela");
    CHECK(model.layers == 2);
    CHECK(model.cols == 3);
    CHECK(model.parameters.at("c1").layout() == Layout{1, 1});
    CHECK(model.parameters.at("c2").reals<double>()(1, 0) == 0.12);
    CHECK(model.training ==
          Record{{"seed", integer(7)}, {"snr", std::numeric_limits<double>::infinity()}});
  }
  const Model checkpoint = read_model(open_input(kSamples + "model.npz"));
  CHECK(checkpoint.dictionary.layout() == Layout{2, 3});
  CHECK(checkpoint.state.at("step").reals<double>()(0, 0) == 40);
}

TEST_CASE("model files: matrices and state need npz, and come back exactly") {
  const Folder folder;
  Model model = read_model(open_input(kSamples + "model.json"));
  CHECK_FALSE(needs_npz(model));
  model.parameters["c1"].reals<double>()(0, 0) = std::nextafter(0.1, 1);
  model.parameters["W"] =
      open_input(kSamples + "matrix.npy").matrix().read().as(Precision::f32, false);
  model.state["best"] = Array(Layout{1, 1});
  model.state["best"].reals<double>()(0, 0) = std::numeric_limits<double>::infinity();

  Output output(folder / "model.ckpt");
  CHECK_THROWS_AS(write_model(model, output, Format::json), UsageError);
  write_model(model, output, Format::npz);
  const Model read = read_model(open_input(folder / "model.ckpt"));
  CHECK(read.parameters.size() == 3);
  for (const auto& parameter : model.parameters) {
    CHECK(bytes_of(read.parameters.at(parameter.first)) == bytes_of(parameter.second));
  }
  CHECK(bytes_of(read.state.at("best")) == bytes_of(model.state["best"]));
}

TEST_CASE("model files: a malformed model is refused with its cause") {
  const std::string start = R"("version": 1, "method": "lstela", )";
  for (const auto& refused : std::initializer_list<std::pair<std::string, const char*>>{
           {R"("version": 2)", "version 2, but this stela reads up to 1"},
           {start + R"("parameters": {})", "\"layers\" is missing"},
           {start + R"("layers": -1)", "\"layers\" must be a whole number"},
           {start + R"("layers": 1, "parameters": [])", "must be an object"},
           {start + R"("layers": 1, "parameters": {"c1": "inf"})", "'c1' must be a finite number"},
           {start + R"("layers": 1, "parameters": {"c1": [[1]]})", "'c1' must be a finite number"},
           {start + R"("layers": 1, "parameters": {"c1": 1e999})", "overflow"},
           {start + "\n,", "line 2"},
           {R"("a": )" + std::string(100000, '['), "nested"},
       }) {
    const std::string message = refusal(refused.first);
    CAPTURE(message);
    CHECK(message.starts_with("file: "));
    CHECK(message.find(refused.second) != std::string::npos);
  }
}
