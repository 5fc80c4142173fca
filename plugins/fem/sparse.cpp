#include "sparse.hpp"

#include "inputs.hpp"

namespace fem {
namespace {

struct GivenMatrix {
  Buffer<Index> starts;
  keel::Resident<int> columns;
  keel::Resident<double> values;
};

/// Makes the starts count from 0.
void check_starts(const Part& part, const Buffer<Index>& starts, int base) {
  const Timed timed = timed_each(part, "check the rows", starts.size(), sizeof(Index));
  Index* const start = starts.data();
  const Index rows = starts.size() - 1;
  const Index row = find_first(part, rows, [=] KEEL_KERNEL(Index i) {
    return start[i + 1] < start[i] || start[i + 1] - start[i] > INT_MAX;
  });
  if (row < rows) {
    keel::refuse("input `row_starts` goes from " + std::to_string(starts.at(row)) + " to " +
                 std::to_string(starts.at(row + 1)) + " at row " + std::to_string(row + base) +
                 "; expected it never to fall, and rows of fewer than 2^31 entries");
  }
  if (base != 0) for_each(part, rows + 1, [=] KEEL_KERNEL(Index i) { start[i] -= base; });
}

/// An input as `count` values on the device, even if it is a single one.
keel::Resident<double> spread(const Part& part, const char* name, Index count) {
  keel::View values = given(part, name).view;
  if (values.size() != 1) return {part, values};
  const Buffer<double> one(part, values);
  values = one.view();
  values.shape[0] = count;
  values.strides[0] = count > 1 ? 0 : 1;
  return keel::Resident<double>(Buffer<double>(part, values));
}

template <class T>
double copy_bytes(const Part& part, const keel::View& view) {
  return keel::same(view.device, part.device()) && keel::same(view.dtype, keel::dtype_of<T>())
             ? 0
             : static_cast<double>(view.size()) * sizeof(T);
}

}  // namespace

Sparse::Sparse(const Part& part, keel::Workspace& memory)
    : part_(part), system_(part), rows_(given(part, "row_starts").view.size() - 1) {
  const int base = system_.settings().base;
  const keel::Input starts = given(part, "row_starts");
  const keel::View columns = given(part, "columns").view;
  if (starts.view.squeezed().rank > 1 || rows_ < 1 || rows_ > kMostRows)
    refuse_shape(part, "row_starts",
                 "a list of one more than the rows, of which there are 1 to " + std::to_string(kMostRows));
  if (columns.squeezed().rank > 1) refuse_shape(part, "columns", "a list");
  require_list(part, "values", columns.size(), "of `columns`");
  require_list(part, "rhs", rows_, "row", true);
  require_list(part, "guess", rows_, "row", true);
  if (!std::isnan(starts.minimum) &&
      (starts.minimum != base || starts.maximum != static_cast<double>(columns.size() + base))) {
    keel::refuse("input `row_starts` runs from " +
                 std::to_string(std::llround(smaller(starts.minimum, 9e18))) + " to " +
                 std::to_string(std::llround(smaller(starts.maximum, 9e18))) + "; with " +
                 std::to_string(columns.size()) + " entries and `index_base` " + std::to_string(base) +
                 ", expected " + std::to_string(base) + " to " + std::to_string(columns.size() + base));
  }
  require_indices(part, "columns", rows_, base, "rows");

  const auto entries = static_cast<double>(columns.size());
  const double held = system_.settings().expected_bytes(part, static_cast<double>(rows_), entries);
  const double copies = copy_bytes<int>(part, columns) + copy_bytes<double>(part, given(part, "values").view);
  memory.expect(larger(held, copies + smaller(2 * held, 18 * entries)));
}

void Sparse::load() {
  const int base = system_.settings().base;
  const keel::View columns = given(part_, "columns").view;
  auto matrix = std::make_shared<GivenMatrix>();
  matrix->starts = Buffer<Index>(part_, given(part_, "row_starts").view);
  check_starts(part_, matrix->starts, base);
  matrix->columns = {part_, columns};
  matrix->values = {part_, given(part_, "values").view};
  const RowsView<double> rows{matrix->starts.data(),
                              matrix->starts.data() + 1,
                              matrix->columns.data(),
                              matrix->values.data(),
                              static_cast<int>(rows_),
                              columns.size(),
                              base};
  system_.set_matrix({rows, std::move(matrix), std::nullopt});
  update("rhs");
  if (part_.input("guess")) update("guess");
}

void Sparse::update(const std::string& item) {
  if (item == "tolerance") return system_.update_tolerance();
  require_list(part_, item.c_str(), rows_, "row", true);
  const keel::Resident<double> values = spread(part_, item.c_str(), rows_);
  if (item == "guess") return system_.set_guess(values.data());
  system_.set_load(
      values.data(),
      "every row of the matrix sums to zero, so it is singular; the values of the right-hand side");
}

std::vector<Index> Sparse::shape(const std::string& output) const {
  return output == "x" ? std::vector{rows_} : system_.shape(output);
}

keel::Piece Sparse::read(const std::string& output, Interval rows) {
  output_ = {};
  if (output != "x") return system_.read(output, rows);
  output_ = system_.solution();
  return keel::piece_from_first(part_, output_.view(), rows);
}

}  // namespace fem
