#include "tuning/rates.h"

#include <iterator>
#include <sstream>

#include "core/range.h"
#include "process/files.h"

namespace ferryblas::tuning {
namespace {

constexpr double seconds_of_a_launch = 5e-6;

// A product that is thinner than this in some direction waits for its data whichever way it goes.
constexpr Index thinnest_for_integers = 32;

// The real product that the kernels make, in whole tiles. A complex one is twice as high and deep.
struct PaddedShape {
  double rows, cols, depth, count;

  PaddedShape(Type type, const ProductShape& shape, Index slice)
      : rows(static_cast<double>(round_up(shape.rows * parts(type), 128))),
        cols(static_cast<double>(round_up(shape.cols, 128))),
        depth(static_cast<double>(round_up(shape.depth * parts(type), slice))),
        count(static_cast<double>(shape.count)) {}

  double operations() const { return 2 * count * rows * cols * depth; }
};

}  // namespace

double ProductRates::seconds_in_floating_point(Type type, const ProductShape& shape) const {
  return PaddedShape(type, shape, 8).operations() / floating;
}

double ProductRates::seconds_from_integers(Type type, const ProductShape& shape) const {
  constexpr double extra_launches = 5;
  const PaddedShape p(type, shape, 64);
  return extra_launches * seconds_of_a_launch + p.operations() / integer +
         p.count * ((p.rows + p.cols) * p.depth / inputs + p.rows * p.cols / outputs);
}

bool ProductRates::favour_integers(Type type, const ProductShape& shape) const {
  if (integer == 0 || floating == 0) return integer != 0;
  return std::min({shape.rows, shape.cols, shape.depth}) >= thinnest_for_integers &&
         seconds_from_integers(type, shape) < seconds_in_floating_point(type, shape);
}

double ProductRates::seconds(Type type, const ProductShape& shape) const {
  return favour_integers(type, shape) ? seconds_from_integers(type, shape)
                                      : seconds_in_floating_point(type, shape);
}

// The file has the key on its first line, and whole numbers on its second.
std::vector<double> remembered_rates(const std::string& key, std::size_t count,
                                     const std::function<std::vector<double>()>& measure) {
  const auto path = cache_folder() / "products" / std::to_string(std::hash<std::string>{}(key));
  const auto figures_in = [](const std::string& line) {
    std::istringstream words(line);
    words.imbue(std::locale::classic());
    return std::vector<double>(std::istream_iterator<double>(words), {});
  };
  std::string line = read_after_heading(path, key + '\n');
  const std::vector<double> known = figures_in(line);
  if (line.ends_with('\n') && known.size() == count && std::ranges::min(known) > 0) return known;

  line.clear();
  for (const double rate : measure()) line += std::to_string(static_cast<Index>(rate) + 1) + ' ';
  write_private_file(path, key + '\n' + line + '\n');
  return figures_in(line);
}

}  // namespace ferryblas::tuning
