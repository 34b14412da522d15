// Times the parts of the pipeline one by one.
#include "parts.h"

#include <CLI/CLI.hpp>
#include <iomanip>

#include "stream/measure.h"
#include "stream/stream.h"

namespace ferryblas::bench {
namespace {

// As JSON, for main.py. The sizes are well past any cache.
void print_rates() {
  using namespace stream;
  constexpr Index bytes = Index{1} << 30;
  Context& context = Context::serving(Type::d);
  const std::vector<double> source(bytes / 8, 1);
  std::cout << R"({"device": )" << std::quoted(context.device().description().name)
            << R"(, "upload": )" << link_rate(context, up, bytes) << R"(, "download": )"
            << link_rate(context, down, bytes) << R"(, "copy": )" << copy_rate(context, source)
            << R"(, "multiply": )" << measure(Type::d).multiply.rate(Type::d, {8192, 8192, 8192})
            << "}\n";
}

}  // namespace
}  // namespace ferryblas::bench

int main(int argc, char** argv) try {
  using namespace ferryblas;
  CLI::App app("Times the parts of the pipeline one by one");
  app.require_subcommand(1);
  app.add_subcommand("rates", "The link and the host's copy")->callback(bench::print_rates);

  std::vector<Index> orders;
  app.add_subcommand("kernels", "The multiply kernels on resident operands, beside CLBlast")
      ->callback([&] { bench::compare_kernels(orders); })
      ->add_option("orders", orders)
      ->required()
      ->check(CLI::Range(64, 32768));

  Index order = 0;
  std::vector<Index> depths;
  auto* integers = app.add_subcommand("integers", "dgemm from integers on resident operands");
  integers->add_option("order", order)->required()->check(CLI::Range(64, 32768));
  integers->add_option("depths", depths)->required()->check(CLI::Range(1, 32768));
  integers->callback([&] { bench::compare_ways(order, depths); });

  std::string routine;
  std::string path;
  auto* trace = app.add_subcommand("trace", "A timeline of one call, for Perfetto");
  trace->add_option("routine", routine)
      ->required()
      ->check(CLI::IsMember({"dgemm", "dsyrk", "dsymm", "dtrmm", "dtrsm"}));
  trace->add_option("order", order)->required()->check(CLI::Range(256, 32768));
  trace->add_option("file", path)->required();
  trace->callback([&] { bench::write_trace(routine, order, path); });
  CLI11_PARSE(app, argc, argv);
} catch (const std::exception& error) {
  std::cerr << "bench_parts: " << error.what() << '\n';
  return 1;
}
