#include "solvers/bayes/vamp_engine.hpp"

#include <algorithm>

namespace stela::bayes {

void least_norm_fit(const Operator& a, View<const double> y, View<double> x) {
  const Spectrum<double>& spectrum = a.spectrum<double>();
  Matrix<double> z(y);
  for (size_t col = 0; col < z.cols(); ++col)
    std::ranges::transform(z.column(col), spectrum.values(), &z(0, col), std::divides());
  spectrum.expand(z, x, {}, 1, Digits::all);
}

template <class T>
VampEngine<T>::VampEngine(const Model& model)
    : model_(model), spectrum_(model.a.spectrum<T>()), values_(spectrum_.values().size()) {
  std::ranges::copy(spectrum_.values(), values_.begin());
}

template <class T>
void VampEngine<T>::start(std::span<const Signal> signals, const Places& places,
                          bool wants_probability) {
  const size_t rows = model_.a.rows() * model_.a.group();
  const size_t cols = model_.inverse_scales.size();
  const size_t count = places.size() * model_.columns;
  estimates_.resize(signals.size());
  b_.reset(rows, count);
  y_.reset(values_.size(), count);
  messages_.reset(cols, count);
  spectra_.reset(values_.size(), count);
  corrections_.reset(values_.size(), count);
  for (size_t i = 0; i < places.size(); ++i) copy(signals[places[i]].b(), part(b_, i));
  if (values_.size() > 0) spectrum_.project(b_, y_);
  for (size_t i = 0; i < places.size(); ++i) {
    estimates_[places[i]].start(model_.coefficient, values_, rows, cols, part(y_, i),
                                outside(part(b_, i), part(y_, i)), wants_probability);
  }
}

/// ‖b − Uy‖². A difference of energies has all the digits that float32 can use, but no more.
template <class T>
double VampEngine<T>::outside(View<const double> b, View<const double> y) const {
  if (y.rows == b.rows) return 0;
  const double energy = energy_of(b);
  const double difference = std::max(0.0, energy - energy_of(y));
  if (std::is_same_v<T, float> || difference >= 1e-6 * energy) return difference;
  Matrix<double> x(model_.inverse_scales.size(), b.cols);
  Matrix<double> residual(b.rows, b.cols);
  least_norm_fit(model_.a, y, x);
  model_.a.apply<double>(x, residual, b, -1);
  return energy_of(residual);
}

template <class T>
void VampEngine<T>::step(const Places& places) {
  Places rough;
  Places exact;
  for (const size_t place : places)
    (estimates_[place].hides_rounding() ? rough : exact).push_back(place);
  if (!rough.empty()) step(rough, Digits::few);
  if (!exact.empty()) step(exact, Digits::all);
}

template <class T>
void VampEngine<T>::step(const Places& places, Digits digits) {
  reduce(places, &VampEstimate<T>::r2, digits);
  for (size_t i = 0; i < places.size(); ++i)
    estimates_[places[i]].fit_measurements(part(spectra_, i), part(corrections_, i));
  const size_t count = places.size() * model_.columns;
  const View<T> r = messages_.view().columns(0, count);
  spectrum_.expand(corrections_.view().columns(0, count), r, r, 1, digits);
  for (size_t i = 0; i < places.size(); ++i) estimates_[places[i]].apply_prior(part(messages_, i));
}

template <class T>
auto VampEngine<T>::misfits(Places places) -> Places {
  std::erase_if(places, [&](size_t place) { return estimates_[place].surely_fits(); });
  if (places.empty()) return {};
  reduce(places, &VampEstimate<T>::x, Digits::all);
  Places found;
  for (size_t i = 0; i < places.size(); ++i) {
    if (!estimates_[places[i]].fits(part(spectra_, i))) found.push_back(places[i]);
  }
  return found;
}

template <class T>
void VampEngine<T>::reduce(const Places& places, View<const T> (VampEstimate<T>::*vector)() const,
                           Digits digits) {
  for (size_t i = 0; i < places.size(); ++i)
    copy((estimates_[places[i]].*vector)(), part(messages_, i));
  const size_t count = places.size() * model_.columns;
  spectrum_.reduce(messages_.view().columns(0, count), spectra_.view().columns(0, count), digits);
}

template class VampEngine<float>;
template class VampEngine<double>;

}  // namespace stela::bayes
