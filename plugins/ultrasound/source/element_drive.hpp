// A transducer's elements as a pressure source: each plays a signal or a tone, delayed and scaled.
#pragma once

#include "catalogue.hpp"
#include "sinc.hpp"
#include "source/drive.hpp"
#include "transducer.hpp"

namespace ultrasound {

/// What the elements play, in pascals.
struct Waveform {
  /// (samples, columns); null for the tone.
  const float* signal;
  Index samples;
  Index columns;
  double sample_rate;
  Sinc sinc;

  /// A sine under a Hann window of `cycles`, or with none a steady one that rises over its first cycles.
  float pressure;
  double frequency;
  double cycles;
};

class ElementDrive final : public Drive {
 public:
  ElementDrive(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
               const std::vector<Element>& elements, Catalogue& catalogue);

  Mode mode() const override { return Mode::corrected; }
  bool plays_at(Index step) const override { return static_cast<double>(step - 1) * problem_.dt < end_time_; }
  void load(Map speed, const std::string& changed) override;
  void scatter(std::optional<Index> step, Map speed, float* field, bool add) const override;
  double pressure_bound() const override;
  const std::vector<Index>& places() const override { return host_places_; }
  bool plays_in_unison() const override { return elements_.size() == 1; }
  const float* common_sample(Index step) const override { return play(step); }

 private:
  void lay_out_weights(keel::Workspace& memory);
  void read_waveform(keel::Workspace& memory);
  double speed_at_first_element(Map speed) const;
  /// The delays that focus or steer the beam.
  std::vector<double> aiming_delays() const;
  void load_delays();
  /// Queues the elements' amplitudes in a step, and returns their array.
  const float* play(Index step) const;

  keel::Part part_;
  const Problem& problem_;
  const std::vector<Element>& elements_;
  Waveform waveform_{};
  float* signal_ = nullptr;
  double focus_speed_ = 1;
  double end_time_ = 0;
  /// The elements' whole area, in cells.
  double strength_ = 0;
  std::vector<double> own_delays_;
  std::vector<double> aiming_delays_;
  std::vector<double> host_delays_;

  /// By element.
  double* delays_;
  double* apodisation_;
  float* amplitudes_;

  /// Point i takes entries starts[i] to starts[i + 1], each an element and its weight.
  std::vector<Index> host_places_;
  Index entry_count_ = 0;
  const Index* places_ = nullptr;
  const Index* starts_ = nullptr;
  const int* entry_elements_ = nullptr;
  const float* entry_weights_ = nullptr;
};

}  // namespace ultrasound
