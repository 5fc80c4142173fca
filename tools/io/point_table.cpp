#include "io/point_table.hpp"

#include "io/system.hpp"

#include <keel/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <future>
#include <optional>

namespace tools {
namespace {

using Text = std::string_view;
using Fields = std::vector<Text>;

/// In the order in which they are tried. A space stands for any run of spaces and tabs.
constexpr std::array kSeparators{';', '\t', ',', ' '};
constexpr int kMostTitleLines = 50;

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

Text trimmed(Text text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first line off `text`. It ends with LF, CRLF or CR.
Text take_line(Text& text) {
  const size_t length =
      std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
  const Text line = text.substr(0, length);
  text.remove_prefix(std::min(text.size(), length + (text.substr(length).starts_with("\r\n") ? 2 : 1)));
  return line;
}

bool is_empty_row(Text line) { return line.find_first_not_of(" \t,;\"\x1a") == Text::npos; }

/// A mark and then a space, since a row may start with a name such as #1, or with a spreadsheet's #N/A.
bool is_comment(Text line) {
  line = trimmed(line);
  const size_t marks = std::min(line.size(), line.find_first_not_of("#/"));
  return marks > 0 && (marks == line.size() || is_blank(line[marks]));
}

/// The fields of a line, without their quotes and without any empty ones at the end.
void split(Text line, char separator, Fields& fields) {
  const auto ends_field = [separator](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  fields.clear();
  for (size_t at = 0; at < line.size(); ++at) {
    while (at < line.size() && is_blank(line[at]) && (separator != '\t' || line[at] == ' ')) ++at;
    const size_t start = at;
    const bool has_quotes = at < line.size() && line[at] == '"';
    for (bool inside = false; at < line.size() && (inside || !ends_field(line[at])); ++at)
      inside ^= has_quotes && line[at] == '"';
    Text field = trimmed(line.substr(start, at - start));
    if (has_quotes && field.size() > 1 && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

/// Also takes a leading plus, a decimal comma and Fortran's D exponent.
std::optional<double> number_in(Text field) {
  double value = 0;
  const auto parses = [&value](Text text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size();
  };
  if (parses(field)) return value;
  std::string plain(field.substr(field.starts_with('+') && !field.starts_with("+-") ? 1 : 0));
  for (char& c : plain) c = c == ',' ? '.' : c == 'D' || c == 'd' ? 'e' : c;
  return parses(plain) ? std::optional(value) : std::nullopt;
}

/// Whether a number such as 12,345 could be a whole one, with its thousands marked.
bool may_be_thousands(Text number) {
  if (!is_digit(number.front())) number.remove_prefix(1);
  const size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4 &&
         std::all_of(number.begin() + comma + 1, number.end(), is_digit);
}

/// The columns named `letter` in either case; failing that, those such as "x (mm)", "x_m" or "pos.x".
std::vector<size_t> columns_named(const Fields& names, char letter) {
  const auto is_letter = [letter](char c) { return (c | ' ') == letter; };
  const auto is_mark = [](char c) { return Text(" _.-:/([").find(c) != Text::npos; };
  std::array<std::vector<size_t>, 3> found;
  for (size_t column = 0; column < names.size(); ++column) {
    const Text name = names[column];
    if (name.size() == 1 && is_letter(name[0])) found[0].push_back(column);
    if (name.size() < 3) continue;
    if (is_letter(name[0]) && is_mark(name[1])) found[1].push_back(column);
    if (is_letter(name.back()) && is_mark(name[name.size() - 2])) found[2].push_back(column);
  }
  return !found[0].empty() ? found[0] : !found[1].empty() ? found[1] : found[2];
}

struct Layout {
  char separator = ' ';
  /// The columns to read: at first those of x, y and perhaps z.
  std::vector<size_t> axes;
  size_t most_fields = 0;
  size_t fewest_fields = 0;
  /// The line that sets the number of fields.
  Text model;
  /// The count that a chemical file starts with.
  std::optional<size_t> atoms{};
  Fields names{};
};

/// What some lines hold. The views are the first number of each kind, or empty.
struct Rows {
  std::vector<double> values;
  Text with_point;
  Text with_decimal_comma;
  Text with_doubtful_comma;
};

class Reader {
 public:
  Reader(const std::string& path, Text text, TableHeader header = TableHeader::names_axes)
      : path_(path), text_(text), body_(text) {
    if (text.substr(0, 4096).find('\0') != Text::npos)
      fail(
          "it is neither an NPY file nor UTF-8 text; if it is UTF-16 or a workbook, save it as CSV in UTF-8");
    if (body_.starts_with("\xEF\xBB\xBF")) body_.remove_prefix(3);
    header == TableHeader::names_axes ? find_layout() : take_header();
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names(layout_.names.begin(), layout_.names.end());
    for (size_t axis = 0; axis < layout_.axes.size() && !names.empty(); ++axis)
      names[layout_.axes[axis]] = "xyz"[axis];
    return names;
  }

  /// In place of the coordinates.
  void select(const std::vector<size_t>& columns) {
    layout_.axes = columns;
    coordinates_ = false;
  }

  PointTable read() const {
    const size_t threads = std::min<size_t>(std::thread::hardware_concurrency(), body_.size() >> 20);
    const size_t share = body_.size() / std::max<size_t>(threads, 1);
    std::vector<std::future<Rows>> pieces;
    for (Text rest = body_; !rest.empty();) {
      const Text piece = rest.substr(0, rest.find_first_of("\r\n", share));
      rest.remove_prefix(piece.size());
      pieces.push_back(std::async(std::launch::async, [this, piece] { return read_rows(piece); }));
    }
    Rows all;
    for (std::future<Rows>& piece : pieces) {
      const Rows rows = piece.get();
      if (all.values.empty()) all.values.reserve(rows.values.size() * (pieces.size() + 1));
      all.values.insert(all.values.end(), rows.values.begin(), rows.values.end());
      for (Text Rows::*kind : {&Rows::with_point, &Rows::with_decimal_comma, &Rows::with_doubtful_comma}) {
        if ((all.*kind).empty()) all.*kind = rows.*kind;
      }
    }
    check_decimal_marks(all);
    const size_t count = all.values.size() / layout_.axes.size();
    if (count == 0 && coordinates_) fail("it holds no points");
    if (layout_.atoms && count != *layout_.atoms)
      fail(layout_.model, fmt::format("announces {} atoms, but {} follow", *layout_.atoms, count));
    return {std::move(all.values), static_cast<int>(layout_.axes.size())};
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    keel::refuse("cannot read " + path_ + ": " + problem);
  }
  [[noreturn]] void fail(Text place, const std::string& problem) const {
    fail(fmt::format("line {} {}", line_of(place), problem));
  }

  size_t line_of(Text place) const {
    size_t line = 0;
    for (Text rest = text_; !rest.empty() && rest.data() <= place.data(); ++line) take_line(rest);
    return line;
  }

  static std::string quoted(Text text) {
    return fmt::format("`{}{}`", text.substr(0, 60), text.size() > 60 ? "..." : "");
  }

  void take_header() {
    Text line;
    while (!body_.empty() && (is_empty_row(line) || is_comment(line))) line = take_line(body_);
    for (const char separator : kSeparators) {
      Fields names;
      split(line, separator, names);
      layout_ = {separator, {}, names.size(), names.size(), line, {}, names};
      if (names.size() > 1) return;
    }
  }

  /// Leaves `body_` at the first point.
  void find_layout() {
    Fields titles;
    while (!body_.empty() && titles.size() < kMostTitleLines) {
      const Text from_here = body_;
      const Text line = take_line(body_);
      if (is_empty_row(line)) continue;
      if (starts_chemical_file(line) || is_header(line)) return;
      if (is_comment(line)) continue;
      if (is_bare_row(line, titles)) {
        body_ = from_here;
        return;
      }
      titles.push_back(line);
    }
    if (titles.empty()) fail("it holds no points");
    fail(titles[0],
         "is " + quoted(titles[0]) +
             ", and no points follow; expected a header x,y or x,y,z, rows of two or three numbers, "
             "or the count of atoms that starts a chemical XYZ file");
  }

  bool starts_chemical_file(Text line) {
    const Text count = trimmed(line);
    size_t atoms = 0;
    if (std::from_chars(count.data(), count.data() + count.size(), atoms).ptr != count.data() + count.size())
      return false;
    Text rest = body_;
    take_line(rest);  // The comment, which may be anything.
    Fields fields;
    for (Text ahead = rest; fields.empty() && !ahead.empty();) split(take_line(ahead), ' ', fields);
    if (fields.size() < 4) {
      fail(line,
           "holds one number, as a chemical XYZ file does, but a comment line and rows of `element x y z` "
           "do not follow; points need two or three coordinates");
    }
    layout_ = {' ', {1, 2, 3}, SIZE_MAX, 4, line, atoms};
    body_ = rest;
    return true;
  }

  bool is_header(Text line) {
    const Text names_text = line.substr(std::min(line.size(), line.find_first_not_of("#/ ")));
    Text ahead = body_;
    Text next;
    while (!ahead.empty() && (is_empty_row(next) || is_comment(next))) next = take_line(ahead);
    Fields names;
    Fields values;
    for (const char separator : kSeparators) {
      split(names_text, separator, names);
      std::vector<std::vector<size_t>> columns;
      for (const char letter : {'x', 'y', 'z'}) columns.push_back(columns_named(names, letter));
      if (columns[0].empty() || columns[1].empty() || columns[0] == columns[1]) continue;
      if (columns[2].empty()) columns.pop_back();
      // Prose can mention x and y too.
      split(next, separator, values);
      if ((is_comment(line) || separator == ' ') &&
          (values.size() != names.size() || !number_in(values[columns[0][0]])))
        continue;
      layout_ = {separator, {}, names.size(), 0, line, {}, names};
      for (const std::vector<size_t>& found : columns) {
        if (found.size() > 1) {
          fail(line,
               fmt::format("has columns {} and {}, and either could be {}; rename one",
                           quoted(names[found[0]]), quoted(names[found[1]]), "xyz"[layout_.axes.size()]));
        }
        layout_.axes.push_back(found[0]);
      }
      layout_.fewest_fields = separator == ' ' ? names.size() : std::ranges::max(layout_.axes) + 1;
      return true;
    }
    return false;
  }

  bool is_bare_row(Text line, const Fields& titles) {
    Fields fields;
    for (const char separator : kSeparators) {
      split(line, separator, fields);
      const size_t count = fields.size();
      if (count < 2 || !std::ranges::all_of(fields, [](Text field) { return number_in(field).has_value(); }))
        continue;
      // A line above is a title only if it cannot be a damaged point, or a header with other names.
      for (const Text title : titles) {
        split(title, separator, fields);
        const auto numbers =
            std::ranges::count_if(fields, [](Text field) { return number_in(field).has_value(); });
        if (fields.size() == count || 2 * static_cast<size_t>(numbers) > fields.size()) {
          fail(title,
               "is " + quoted(title) +
                   ", which is neither a point nor a header that names x and y; name the columns x, y and "
                   "z, or start the line with # and a space if it is a title");
        }
      }
      if (count > 3) {
        fail(line,
             fmt::format("has {} numbers, and no header says which are the coordinates; add one, such as "
                         "x,y,z,mass",
                         count));
      }
      layout_ = {separator, {0, 1, 2}, count, count, line};
      layout_.axes.resize(count);
      return true;
    }
    return false;
  }

  Rows read_rows(Text text) const {
    Rows rows;
    Fields fields;
    while (!text.empty()) {
      const Text line = take_line(text);
      if (is_empty_row(line) || is_comment(line)) continue;
      split(line, layout_.separator, fields);
      if (fields.size() < layout_.fewest_fields || fields.size() > layout_.most_fields)
        refuse_row(line, fields);
      for (size_t axis = 0; axis < layout_.axes.size(); ++axis) {
        const size_t column = layout_.axes[axis];
        const Text field = column < fields.size() ? fields[column] : Text();
        const std::optional<double> value = field.empty() ? NAN : number_in(field);
        if (!value && !coordinates_)
          fail(line, fmt::format("has {} = {}; expected a number", layout_.names[column], quoted(field)));
        if (!value || (coordinates_ && !std::isfinite(*value)))
          fail(line,
               fmt::format("has {} = {}; coordinates must be finite numbers", "xyz"[axis], quoted(field)));
        rows.values.push_back(*value);
        if (rows.with_point.empty() && field.find('.') != Text::npos) rows.with_point = field;
        if (field.find(',') == Text::npos) continue;
        Text& first = may_be_thousands(field) ? rows.with_doubtful_comma : rows.with_decimal_comma;
        if (first.empty()) first = field;
      }
    }
    return rows;
  }

  [[noreturn]] void refuse_row(Text line, const Fields& fields) const {
    if (layout_.atoms) {
      fail(line,
           "is " + quoted(line) + "; expected `element x y z`" +
               (fields.size() == 1 ? ". If another frame starts here, save the one you want by itself" : ""));
    }
    fail(line, fmt::format("is {}, with {} values; expected {}, as on line {}", quoted(line), fields.size(),
                           layout_.most_fields, line_of(layout_.model)));
  }

  /// A comma is a decimal mark only in a file that has no decimal points, and shows in some way that it is.
  void check_decimal_marks(const Rows& rows) const {
    const Text comma = rows.with_decimal_comma.empty() ? rows.with_doubtful_comma : rows.with_decimal_comma;
    if (comma.empty()) return;
    if (!rows.with_point.empty()) {
      fail(comma, fmt::format("has {} and line {} has {}; use one decimal mark, and no thousands separator",
                              quoted(comma), line_of(rows.with_point), quoted(rows.with_point)));
    }
    if (rows.with_decimal_comma.empty() && layout_.separator != ';') {
      fail(comma, "has " + quoted(comma) +
                      ", whose comma could mark decimals or thousands; use a decimal point, and no thousands "
                      "separator");
    }
  }

  const std::string& path_;
  Text text_;
  Text body_;
  Layout layout_;
  bool coordinates_ = true;
};

}  // namespace

PointTable read_point_table(const std::string& path, std::string_view text) {
  return Reader(path, text).read();
}

std::vector<std::string> column_names(const std::string& path, TableHeader header) {
  const auto [bytes, size] = map_file(path);
  return Reader(path, {bytes.get(), size}, header).names();
}

std::vector<double> read_columns(const std::string& path, TableHeader header,
                                 const std::vector<size_t>& columns) {
  const auto [bytes, size] = map_file(path);
  Reader reader(path, {bytes.get(), size}, header);
  reader.select(columns);
  return reader.read().values;
}

}  // namespace tools
