#include "tuning/rates.h"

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

double ProductRates::rate(Type type, const ProductShape& shape) const {
  if (!favour_integers(type, shape)) return floating;
  return PaddedShape(type, shape, 1).operations() / seconds_from_integers(type, shape);
}

std::vector<double> remembered_rates(const std::string& key, std::size_t count,
                                     const std::function<std::vector<double>()>& measure) {
  const auto path = cache_folder() / "products" / std::to_string(std::hash<std::string>{}(key));
  std::vector<double> rates = read_figures(path, key + '\n');
  const bool is_whole = rates.size() == count && std::ranges::min(rates) > 0;
  if (is_whole && is_recent(path)) return rates;
  const std::vector<double> measured = measure();
  if (!is_whole || measured[0] > 1.5 * rates[0]) rates = measured;
  write_figures(path, key + '\n', rates);
  return rates;
}

}  // namespace ferryblas::tuning
