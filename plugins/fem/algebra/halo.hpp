// The elements of a divided vector that a part reads but does not own. They follow its own, in ascending
// order.
#pragma once

#include "algebra/rows.hpp"

namespace fem {

/// From a column of the whole matrix to its place in a part's vector.
struct Places {
  /// Null if the part has everything.
  const int* of_column;
  FEM_DEVICE int operator()(int column) const { return of_column != nullptr ? of_column[column] : column; }
};

class Halo {
 public:
  /// Collective. `rows` are this part's, with the columns of the whole matrix. `places` becomes the table for
  /// `Places`.
  Halo(const Peers& peers, const Division& division, const RowsView<double>& rows, Buffer<int>& places);

  int ghosts() const { return static_cast<int>(ghost_columns_.size()); }
  /// The length of a vector.
  Index extent() const { return Index{own_} + ghosts(); }
  const int* ghost_columns() const { return ghost_columns_.data(); }

  /// Collective: queues the renewal of a vector's ghosts. `T` is float, double or Index.
  template <class T>
  void refresh(T* vector) const;

  /// Collective: the same for compressed rows, whose `starts` cover the ghosts too.
  void refresh_rows(const Rows<float>& rows) const;

 private:
  Part part_;
  int own_;
  Buffer<int> ghost_columns_;
  /// For each peer.
  std::vector<Index> receive_counts_;
  std::vector<Index> send_counts_;
  Buffer<int> sent_rows_;
  Buffer<double> parcel_;
};

}  // namespace fem
