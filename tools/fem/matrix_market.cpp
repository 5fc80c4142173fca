#include "fem/matrix_market.hpp"

#include "fem/scanner.hpp"
#include "fem/threads.hpp"
#include "io/lower_case.hpp"

#include <climits>
#include <future>
#include <numeric>

namespace tools {
namespace {

constexpr int64_t kMostRows = INT_MAX - 64;
constexpr int64_t kMostValuesInColumns = int64_t{1} << 31;

struct Entry {
  int row;
  int column;
  double value;
};

class MarketFile {
 public:
  MarketFile(const std::string& path, std::string_view text) : in_(path, text) {
    read_banner();
    in_.on_end("it ends before the line of sizes");
    to_data(in_);
    rows = in_.number<int64_t>();
    columns = field<int64_t>(in_);
    if (rows < 1 || columns < 1 || rows > kMostRows || columns > kMostRows)
      in_.fail(fmt::format("the size is {} by {}; expected 1 to {} each way", rows, columns, kMostRows));
    if (mirror_ != 0 && rows != columns)
      in_.fail(fmt::format("a symmetric matrix is {} by {}", rows, columns));
    promised = coordinates_   ? field<int64_t>(in_)
               : mirror_ == 0 ? rows * columns
                              : rows * (rows + mirror_) / 2;
    end_line(in_);
  }

  /// Reads the entries, on several threads.
  void read() {
    in_.on_end(fmt::format("it ends within the {} entries that its header promises", promised));
    pieces_ = read_in_pieces(in_, [this](const Scanner& text) { return read_piece(text); });
    int64_t found = 0;
    for (const std::vector<Entry>& piece : pieces_) found += std::ssize(piece);
    if (found < promised)
      in_.fail_file(fmt::format("it is truncated: the header promises {} entries, and it ends after {}",
                                promised, found));
    if (found > promised)
      in_.fail_file(fmt::format("the header promises {} entries, and there are {}", promised, found));
    coordinates_ ? check_triangle() : place_array();
  }

  /// Calls `visit(row, column, value)` for both triangles.
  template <class Visit>
  void for_entries(Visit visit) const {
    for (const std::vector<Entry>& piece : pieces_) {
      for (const auto& [row, column, value] : piece) {
        if (!coordinates_ && value == 0 && row != column) continue;
        visit(row, column, value);
        if (mirror_ != 0 && row != column) visit(column, row, mirror_ * value);
      }
    }
  }

  [[noreturn]] void fail(const std::string& problem) const { in_.fail_file(problem); }

  int64_t rows = 0;
  int64_t columns = 0;
  int64_t promised = 0;

 private:
  void read_banner() {
    const char* const form = "`%%MatrixMarket matrix coordinate|array real|integer general|symmetric`";
    if (!in_.more()) in_.fail_file("it is empty");
    if (in_.rest().starts_with("\x1f\x8b")) in_.fail_file("it is compressed; unpack it first");
    std::string words[5];
    for (std::string& word : words) word = in_.more_on_line() ? lower_case(in_.word()) : "";
    if ((words[0] != "%%matrixmarket" && words[0] != "%matrixmarket") || words[1] != "matrix" ||
        (words[2] != "coordinate" && words[2] != "array"))
      in_.fail(fmt::format("a Matrix Market file starts with {}", form));
    if (words[3] != "real" && words[3] != "integer" && words[3] != "double" && words[3] != "unsigned-integer")
      in_.fail(fmt::format("its values are {}; expected real or integer", excerpt(words[3])));
    if (words[4] == "hermitian") words[4] = "symmetric";
    if (words[4] != "general" && words[4] != "symmetric" && words[4] != "skew-symmetric")
      in_.fail(fmt::format("its storage is {}; expected general or symmetric", excerpt(words[4])));
    coordinates_ = words[2] == "coordinate";
    mirror_ = words[4] == "general" ? 0 : words[4] == "symmetric" ? 1 : -1;
    in_.line();
  }

  /// Passes over comments and empty lines.
  static bool to_data(Scanner& in) {
    while (in.more() && in.rest()[0] == '%') in.line();
    return in.more();
  }

  template <class T>
  static T field(Scanner& in) {
    if (!in.more_on_line()) in.at_end_of_file() ? in.fail_truncated() : in.fail("it has too few numbers");
    return in.number<T>();
  }

  static void end_line(Scanner& in) {
    if (in.more_on_line() && in.rest()[0] != '%') in.fail("it has too many numbers: " + excerpt(in.word()));
  }

  std::vector<Entry> read_piece(Scanner in) const {
    std::vector<Entry> entries;
    while (to_data(in)) {
      const int64_t row = coordinates_ ? in.number<int64_t>() : 1;
      const int64_t column = coordinates_ ? field<int64_t>(in) : 1;
      if (row < 1 || row > rows || column < 1 || column > columns)
        in.fail(fmt::format("entry ({}, {}) lies outside the {} by {} matrix; indices count from 1", row,
                            column, rows, columns));
      entries.push_back({static_cast<int>(row), static_cast<int>(column), field<double>(in)});
      end_line(in);
    }
    return entries;
  }

  /// An array lists its columns in turn, and if it is symmetric, only from the diagonal down.
  void place_array() {
    const auto top = [&](int column) { return mirror_ == 0 ? 1 : mirror_ > 0 ? column : column + 1; };
    int column = 1;
    int row = top(column);
    for (std::vector<Entry>& piece : pieces_) {
      for (Entry& entry : piece) {
        if (row > rows) row = top(++column);
        entry = {row++, column, entry.value};
      }
    }
  }

  void check_triangle() const {
    bool lower = false;
    bool upper = false;
    for (size_t i = 0; i < pieces_.size() && mirror_ != 0; ++i) {
      for (const Entry& entry : pieces_[i]) {
        lower |= entry.row > entry.column;
        upper |= entry.row < entry.column;
      }
    }
    if (lower && upper)
      fail(
          "it is marked symmetric, but has entries on both sides of the diagonal; keep one triangle, or mark "
          "it general");
  }

  Scanner in_;
  bool coordinates_ = false;
  /// The factor from an entry to its mirror image; 0 if there is none.
  int mirror_ = 0;
  std::vector<std::vector<Entry>> pieces_;
};

}  // namespace

CsrMatrix parse_matrix(const std::string& path, std::string_view text) {
  MarketFile file(path, text);
  if (file.rows != file.columns)
    file.fail(fmt::format("the matrix is {} by {}; expected a square one", file.rows, file.columns));
  file.read();
  // With few rows, the solver can afford to say which.
  if (file.rows > file.promised + 100000)
    file.fail(fmt::format("it has {} rows and only {} entries, so some row has no diagonal entry", file.rows,
                          file.promised));
  CsrMatrix matrix{std::vector<int64_t>(file.rows + 1), {}, {}};
  matrix.row_starts[0] = 1;
  file.for_entries([&](int row, int /*column*/, double /*value*/) { ++matrix.row_starts[row]; });
  std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
  matrix.columns.resize(matrix.row_starts.back() - 1);
  matrix.values.resize(matrix.columns.size());
  std::vector<int64_t> next = matrix.row_starts;
  file.for_entries([&](int row, int column, double value) {
    const int64_t at = next[row - 1]++ - 1;
    matrix.columns[at] = column;
    matrix.values[at] = value;
  });
  return matrix;
}

std::vector<double> parse_columns(const std::string& path, std::string_view text, int64_t rows) {
  MarketFile file(path, text);
  const bool lying = file.rows == 1 && file.columns == rows;
  if (file.rows != rows && !lying)
    file.fail(fmt::format("it has {} rows, and the matrix has {}", file.rows, rows));
  if (file.rows * file.columns > kMostValuesInColumns || (file.columns > 4096 && !lying))
    file.fail(fmt::format("it has {} columns; the limits are 4096 columns and {} values", file.columns,
                          kMostValuesInColumns));
  file.read();
  std::vector<double> values(file.rows * file.columns);
  file.for_entries(
      [&](int row, int column, double value) { values[(column - 1) * file.rows + row - 1] += value; });
  return values;
}

void write_columns(TextOutput& out, const std::vector<double>& values, int64_t rows) {
  out.write(
      fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", rows, std::ssize(values) / rows));
  out.numbers(values, 1);
}

}  // namespace tools
