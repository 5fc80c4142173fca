#include "ultrasound/reference.hpp"

#include "support/dft.hpp"

namespace test {
namespace {

using Complex = std::complex<double>;
using Wavevector = std::array<double, 3>;
using std::numbers::pi;
constexpr Complex kI{0, 1};

double at(const Field& map, int i) { return map[map.size() == 1 ? 0 : i]; }
double norm(const Wavevector& k) { return std::hypot(k[0], k[1], k[2]); }

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario) : s_(scenario), d_(s_.dimensions()), p_(s_.points()) {
    u_.fill(p_);
    rho_.fill(p_);
  }

  std::map<std::string, Field> run() {
    for (int step = 0; step < s_.steps; ++step) {
      advance(step);
      if (step == 0 && !s_.p0.empty()) start();
      if (step < s_.record_start) continue;
      record("p", p_);
      for (int a = 0; a < d_; ++a) {
        const std::string name = {'u', "xyz"[a]};
        record(name, u_[a]);
        const Field moved =
            filter(u_[a], [&](const Wavevector& k) { return std::exp(-kI * k[a] * s_.spacing[a] / 2.0); });
        for (const int64_t sensor : s_.sensors) outputs_[name + "_non_staggered"].push_back(moved[sensor]);
      }
    }
    for (auto& [name, values] : outputs_) {
      for (double& value : values)
        value = name.ends_with("_rms") ? std::sqrt(value / (s_.steps - s_.record_start)) : value;
    }
    return outputs_;
  }

 private:
  int stride(int a) const { return a == 0 ? 1 : a == 1 ? s_.n[0] : s_.n[0] * s_.n[1]; }
  int coordinate(int i, int a) const { return i / stride(a) % s_.n[a]; }

  Field filter(const Field& field, const std::function<Complex(const Wavevector&)>& factor) const {
    std::vector<Complex> values(field.begin(), field.end());
    direct_dft(values, s_.n, -1);
    for (int i = 0; i < s_.points(); ++i) {
      Wavevector k{};
      for (int a = 0; a < d_; ++a)
        k[a] = 2 * pi * std::remainder(coordinate(i, a), s_.n[a]) / (s_.n[a] * s_.spacing[a]);
      values[i] *= factor(k) / static_cast<double>(s_.points());
    }
    direct_dft(values, s_.n, 1);
    Field result;
    for (const Complex value : values) result.push_back(value.real());
    return result;
  }

  double theta(const Wavevector& k) const { return s_.c_ref * norm(k) * s_.dt / 2; }

  Field derivative(const Field& field, int a, double shift) const {
    return filter(field, [&](const Wavevector& k) {
      const double kappa = norm(k) > 0 ? std::sin(theta(k)) / theta(k) : 1;
      return kappa * kI * k[a] * std::exp(kI * k[a] * s_.spacing[a] * shift);
    });
  }

  Field laplacian(const Field& field, double exponent) const {
    return filter(field, [&](const Wavevector& k) {
      return norm(k) > 0 || exponent == 0 ? std::pow(norm(k), exponent) : 0;
    });
  }

  double pml(int i, int a, double shift) const {
    const int j = coordinate(i, a);
    const int size = s_.pml[a];
    const double depth = j < size              ? size - j - shift
                         : j >= s_.n[a] - size ? j - (s_.n[a] - size) + 1 + shift
                                               : 0;
    return depth == 0
               ? 1
               : std::exp(-s_.pml_alpha * s_.c_ref / s_.spacing[a] * std::pow(depth / size, 4) * s_.dt / 2);
  }

  void inject(Field& target, const Signal& signal, const std::vector<int64_t>& points,
              const std::string& mode, int step) const {
    if (step >= std::ssize(signal.values) / signal.columns) return;
    Field source(target.size());
    for (size_t j = 0; j < points.size(); ++j) {
      source[points[j]] = signal.values[step * signal.columns + j % signal.columns];
      if (mode == "dirichlet") target[points[j]] = 0;
    }
    if (mode == "additive") source = filter(source, [&](const Wavevector& k) { return std::cos(theta(k)); });
    for (size_t i = 0; i < target.size(); ++i) target[i] += source[i];
  }

  Field density() const {
    Field sum(p_.size());
    for (int i = 0; i < s_.points(); ++i) sum[i] = rho_[0][i] + rho_[1][i] + rho_[2][i];
    return sum;
  }

  void advance(int step) {
    for (int a = 0; a < d_; ++a) {
      const Field gradient = derivative(p_, a, 0.5);
      for (int i = 0; i < s_.points(); ++i) {
        u_[a][i] =
            pml(i, a, 0.5) * (pml(i, a, 0.5) * u_[a][i] - s_.dt / at(s_.rho0_staggered[a], i) * gradient[i]);
      }
      inject(u_[a], s_.u_signal[a], s_.u_points, s_.u_mode, step);
    }
    for (size_t j = 0; j < s_.delays.size() && step < s_.transducer_steps; ++j)
      u_[0][s_.u_points[j]] += s_.transducer[s_.delays[j] + step];

    const Field before = density();
    Field flux(p_.size());
    for (int a = 0; a < d_; ++a) {
      const Field g = derivative(u_[a], a, -0.5);
      for (int i = 0; i < s_.points(); ++i) {
        const double weight = at(s_.rho0, i) + (s_.b_on_a.empty() ? 0 : 2 * before[i]);
        rho_[a][i] = pml(i, a, 0) * (pml(i, a, 0) * rho_[a][i] - s_.dt * weight * g[i]);
        flux[i] += at(s_.rho0, i) * g[i];
      }
      inject(rho_[a], s_.p_signal, s_.p_points, s_.p_mode, step);
    }
    update_pressure(flux);
  }

  void update_pressure(const Field& flux) {
    const Field rho = density();
    const double y = s_.alpha_power;
    const bool absorbs = !s_.alpha_coeff.empty();
    const Field loss = absorbs && s_.absorption != "stokes" ? laplacian(flux, y - 2) : flux;
    const Field dispersion =
        absorbs && s_.absorption == "power_law" ? laplacian(rho, y - 1) : Field(rho.size());
    for (int i = 0; i < s_.points(); ++i) {
      const double c = at(s_.c0, i);
      const double alpha = absorbs ? at(s_.alpha_coeff, i) * 100 * std::pow(1e-6 / (2 * pi), y) /
                                         (20 * std::log10(std::numbers::e))
                                   : 0;
      const double quadratic =
          s_.b_on_a.empty() ? 0 : at(s_.b_on_a, i) * rho[i] * rho[i] / (2 * at(s_.rho0, i));
      p_[i] = c * c *
              (rho[i] + quadratic - 2 * alpha * std::pow(c, y - 1) * loss[i] -
               2 * alpha * std::pow(c, y) * std::tan(pi * y / 2) * dispersion[i]);
    }
  }

  void start() {
    p_ = s_.p0;
    for (int a = 0; a < d_; ++a) {
      u_[a] = derivative(p_, a, 0.5);
      for (int i = 0; i < s_.points(); ++i) {
        u_[a][i] *= s_.dt / (2 * at(s_.rho0_staggered[a], i));
        rho_[a][i] = p_[i] / (d_ * at(s_.c0, i) * at(s_.c0, i));
      }
    }
  }

  void record(const std::string& name, const Field& field) {
    const auto fold = [&](const std::string& suffix, const Field& values, double first, auto combine) {
      Field& kept = outputs_.try_emplace(name + suffix, values.size(), first).first->second;
      for (size_t i = 0; i < values.size(); ++i) kept[i] = combine(kept[i], values[i]);
    };
    Field sensed;
    for (const int64_t sensor : s_.sensors) sensed.push_back(field[sensor]);
    outputs_[name].insert(outputs_[name].end(), sensed.begin(), sensed.end());
    outputs_[name + "_final"] = field;
    fold("_rms", sensed, 0, [](double sum, double value) { return sum + value * value; });
    for (const std::string where : {"", "_all"}) {
      fold("_max" + where, where.empty() ? sensed : field, -HUGE_VAL,
           [](double a, double b) { return std::max(a, b); });
      fold("_min" + where, where.empty() ? sensed : field, HUGE_VAL,
           [](double a, double b) { return std::min(a, b); });
    }
  }

  const Scenario& s_;
  int d_;
  Field p_;
  std::array<Field, 3> u_;
  std::array<Field, 3> rho_;
  std::map<std::string, Field> outputs_;
};

}  // namespace

std::map<std::string, Field> simulate(const Scenario& scenario) { return Simulation(scenario).run(); }

}  // namespace test
