#include "engine/tape.hpp"

namespace stela {

Tensor::Tensor(Node& node) : node_(&node) { node.references = 1; }

void Tensor::recycle() {
  node().adjoint = {};
  node().sparse = node().variable = false;
  node().home->push_back(&node());
}

void Scalars::add_to_adjoint(size_t signal, double amount) const {
  if (!variable()) return;
  if (!adjoint()) Tensor::adjoint() = tape().scalars();
  adjoint().values<double>().data[signal] += amount;
}

void Tape::start(const Settings& settings) {
  steps_.clear();
  settings_ = settings;
}

Tensor::Node& Tape::take(std::vector<Tensor::Node*>& spare) {
  if (spare.empty()) {
    Tensor::Node& node = nodes_.emplace_back();
    node.tape = this;
    node.home = &spare;
    return node;
  }
  Tensor::Node& node = *spare.back();
  spare.pop_back();
  return node;
}

Tensor Tape::tensor(size_t rows, size_t width) {
  Tensor::Node& node = take(spare_tensors_);
  node.rows = rows;
  node.width = width;
  with_real(settings_.precision,
            [&]<class T>(T) { std::get<Matrix<T>>(node.values).reshape(rows, signals() * width); });
  return Tensor(node);
}

Tensor Tape::reuse(const Tensor& x) {
  if (settings_.recording || x.node().references > 1) return like(x);
  x.node().sparse = false;
  return x;
}

Tensor Tape::zeros(size_t rows, size_t width) {
  Tensor x = tensor(rows, width);
  with_real(settings_.precision, [&]<class T>(T) {
    const View<T> values = x.values<T>();
    std::fill_n(values.data, values.stride * values.cols, 0);
  });
  return x;
}

Tensor Tape::with_entries(Tensor x) const {
  x.node().sparse = true;
  with_real(settings_.precision,
            [&]<class T>(T) { x.entries<T>().reshape(x.rows(), x.values<T>().cols); });
  return x;
}

void Tape::list_entries(const Tensor& x) const {
  with_entries(x);
  with_real(settings_.precision, [&]<class T>(T) {
    for (size_t col = 0; col < x.values<T>().cols; ++col)
      x.entries<T>().gather(col, x.values<T>().column(col), 0, settings_.group);
  });
}

Scalars Tape::scalars(double value) {
  Tensor::Node& node = take(spare_scalars_);
  auto& storage = std::get<Matrix<double>>(node.values);
  storage.reshape(signals(), 1);
  std::fill_n(&storage(0, 0), signals(), value);
  return Scalars(Tensor(node));
}

void Tape::backward() {
  settings_.recording = false;  // steps may use operators themselves
  for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
}

}  // namespace stela
