// The DFT by its definition, in float64.
#pragma once

#include <array>
#include <complex>
#include <numbers>
#include <vector>

namespace test {

/// Unnormalised, with the kernel exp(sign i k x), on a grid of n[0] x n[1] x n[2] with the first axis
/// fastest.
inline void direct_dft(std::vector<std::complex<double>>& values, const std::array<int, 3>& lengths,
                       double sign) {
  int stride = 1;
  for (const int n : lengths) {
    std::vector<std::complex<double>> roots(n);
    for (int j = 0; j < n; ++j) roots[j] = std::polar(1.0, sign * 2 * std::numbers::pi * j / n);
    std::vector<std::complex<double>> result(values.size());
    for (int i = 0; i < std::ssize(values); ++i) {
      const int k = i / stride % n;
      for (int j = 0, turn = 0; j < n; ++j, turn += turn + k < n ? k : k - n)
        result[i] += values[i + (j - k) * stride] * roots[turn];
    }
    values = result;
    stride *= n;
  }
}

}  // namespace test
