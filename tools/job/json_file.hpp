// Reads JSON strictly, and says where it is wrong.
#pragma once

#include <nlohmann/json.hpp>

namespace tools::job {

using Json = nlohmann::json;

/// Comments are allowed. A key given twice, nesting deeper than 16 and a file above 256 MiB are refused.
Json read_json(const std::string& path);

/// Throws unless `object` is an object with no keys but the `known`. `where` names it.
void require_keys(const Json& object, const std::vector<std::string>& known, const std::string& where);

struct Numbers {
  std::vector<double> values;
  std::vector<int64_t> shape;
};

/// A number, or lists of numbers nested evenly.
Numbers read_numbers(const Json& value, const std::string& where);

}  // namespace tools::job
