// Chooses radices and computes the tables of an FFT, on the host.
#pragma once

#include <keel/fft/butterfly.hpp>
#include <keel/part.hpp>

#include <complex>
#include <numbers>

namespace keel::fft {

/// Whether no prime factor of `length` is above `largest_prime`.
constexpr bool is_smooth(Index length, int largest_prime = 13) {
  for (int factor = 2; factor <= largest_prime; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

/// The first length from `least` on that transforms at full speed.
constexpr Index fast_length(Index least) {
  while (least % 2 != 0 || !is_smooth(least, 7)) ++least;
  return least;
}

/// A smooth `length` in as few radices of at most `largest` (13 or more) as possible, as even as possible,
/// the largest first. There are always at least two, so a prime is followed by 1.
constexpr Radices choose_radices(int length, int largest) {
  Radices trial{};
  const auto search = [&](const auto& self, int rest, int stages, int cap) -> bool {
    if (stages == 0) return rest == 1;
    for (int radix = 2; radix <= cap; ++radix) {
      trial.radix[trial.count - stages] = radix;
      if (rest % radix == 0 && self(self, rest / radix, stages - 1, radix)) return true;
    }
    return false;
  };
  for (trial.count = 2; trial.count <= kMaxStages; ++trial.count) {
    if (search(search, length, trial.count, largest)) return trial;
  }
  return {2, {length, 1}};
}

/// exp(-2 pi i turns)
inline std::complex<double> unit_root(double turns) { return std::polar(1.0, -2 * std::numbers::pi * turns); }

inline Complex rounded(std::complex<double> z) {
  return {static_cast<float>(z.real()), static_cast<float>(z.imag())};
}

inline std::vector<TwiddlePair> twiddle_table(const Radices& radices) {
  std::vector<TwiddlePair> table(radices.twiddle_offset(radices.count - 1));
  for (int stage = 0; stage + 1 < radices.count; ++stage) {
    const int span = radices.span(stage);
    for (int j = 0; j < radices.radix[stage]; ++j) {
      for (int m = 0; m < span; ++m) {
        table[radices.twiddle_offset(stage) + j / 2 * span + m].w[j % 2] =
            rounded(unit_root(1.0 * j * m / radices.span(stage - 1)));
      }
    }
  }
  return table;
}

/// A plain DFT in double precision, for tables.
inline std::vector<std::complex<double>> precise_dft(const std::vector<std::complex<double>>& x) {
  const size_t n = x.size();
  if (n == 1) return x;
  size_t prime = 2;
  while (n % prime != 0) ++prime;
  std::vector<std::complex<double>> result(n);
  for (size_t r = 0; r < prime; ++r) {
    std::vector<std::complex<double>> every;
    for (size_t j = r; j < n; j += prime) every.push_back(x[j]);
    every = precise_dft(every);
    for (size_t k = 0; k < n; ++k)
      result[k] +=
          every[k % every.size()] * unit_root(static_cast<double>(r * k % n) / static_cast<double>(n));
  }
  return result;
}

/// Bluestein's method writes a DFT of any length as a convolution of smooth length `padded`:
/// X = chirp * inverse(response * forward(chirp * x)).
struct Chirp {
  std::vector<Complex> chirp;
  std::vector<Complex> response;

  Chirp(Index length, Index padded) {
    std::vector<std::complex<double>> kernel(padded);
    for (Index n = 0; n < length; ++n) {
      const auto root =
          unit_root(static_cast<double>(n * n % (2 * length)) / static_cast<double>(2 * length));
      chirp.push_back(rounded(root));
      kernel[n] = kernel[(padded - n) % padded] = std::conj(root) / static_cast<double>(padded);
    }
    for (const auto value : precise_dft(kernel)) response.push_back(rounded(value));
  }
};

/// The radices for `length`: its own if it is smooth, else those of Bluestein's padded length.
constexpr Radices line_radices(int length, int largest) {
  return choose_radices(is_smooth(length) ? length : static_cast<int>(fast_length(2 * length - 1)), largest);
}

/// On a CPU the largest radix goes last, where it has no twiddles to compete for the registers.
constexpr Radices cpu_radices(int length) {
  Radices radices = line_radices(length, kLargestCpuRadix);
  std::reverse(radices.radix, radices.radix + radices.count);
  return radices;
}

/// Puts the tables for transforms of `length`, done with `radices`, on the device.
inline LinePlan plan_line(Workspace& memory, int length, const Radices& radices) {
  LinePlan plan{length, radices, memory.keep(twiddle_table(radices)), nullptr, nullptr};
  if (radices.length() != length) {
    const Chirp tables(length, radices.length());
    plan.chirp = memory.keep(tables.chirp);
    plan.response = memory.keep(tables.response);
  }
  return plan;
}

}  // namespace keel::fft
