// The BLAS on device matrices, on whole numbers.
#include "core/settings.h"
#include "operands.h"
#include "resident/blas.h"
#include "support/catch.h"

namespace ferryblas::resident {
namespace {

using stream::all_of;
using stream::expected;
using stream::Operands;

// Each operand lies in a larger device matrix, so that its image has gaps.
template <class T>
DeviceMatrix<T> upload_with_gaps(Job& job, const Matrix<const T>& host) {
  auto twin = job.allocate<T>(host.rows + 3, host.cols + 3);
  Resident<T> image = image_of(host, twin.data);
  (host.is_column_major() ? image.col_stride : image.row_stride) += 3;
  job.upload(host, image);
  return {image, std::move(twin.memory)};
}

template <class Work>
void on_device(Type type, const char* memory, Work work) {
  REQUIRE_FALSE(change_setting("device_memory", memory));
  Job job(Context::serving(type));
  REQUIRE_FALSE(change_setting("device_memory", ""));
  job.run([&] { work(job); });
}

TEMPLATE_TEST_CASE("products of device matrices are exact", "[resident]", double, Complex64) {
  using T = TestType;
  Operands<T> make;
  for (int round = 0; round < 14; ++round) {
    const int kind = round % 7;
    const Index m = kind == 6 ? 5 : make.size();
    const Index k = kind == 6 ? 1500 : kind >= 1 && kind <= 4 ? m : make.size();
    const Index n = kind == 5 ? m : kind == 6 ? 3 : make.size();
    Product<T> p{2, make.dense(m, k).conjugated_if(make.toss()), make.dense(k, n),
                 static_cast<Real<T>>(round % 3 - 1), make.dense(m, n)};
    if (kind >= 1 && kind <= 4) p.a = make.triangle(m, static_cast<Structure>(kind - 1));
    if (kind == 5) p.c = make.triangle(m, Structure::general);
    CAPTURE(round, m, n, k);
    const auto wanted = expected(p);
    on_device(type_of<T>, round < 7 ? "4M" : "48M", [&](Job& job) {
      const auto c = upload_with_gaps<T>(job, p.c);
      gemm(job, p.alpha, upload_with_gaps(job, p.a), upload_with_gaps(job, p.b), p.beta, c);
      job.download(c, p.c);
    });
    REQUIRE((all_of(p.c) == wanted));
  }
}

TEMPLATE_TEST_CASE("solves on device matrices undo products", "[resident]", double, Complex64) {
  using T = TestType;
  Operands<T> make;
  for (int round = 0; round < 6; ++round) {
    const Matrix<T> a =
        make.triangle(3 + Index{70} * round, round % 2 == 0 ? Structure::unit : Structure::general);
    for (Index i = 0; i < a.rows; ++i) *a.address(i, i) = -2;
    const Matrix<T> b = make.dense(a.rows, make.size());
    CAPTURE(round, b.cols);
    const auto wanted = all_of(b);
    on_device(type_of<T>, "6M", [&](Job& job) {
      const auto triangle = job.upload(a);
      const auto product = job.allocate_like(b);
      gemm(job, 1, triangle, job.upload(b), 0, product);
      trsm(job, triangle, product);
      scale(job, -1, product);
      job.download(product, b);
    });
    for (Index e = 0; e < std::ssize(wanted); ++e) REQUIRE(b(e % b.rows, e / b.rows) == -wanted[e]);
  }
}

TEMPLATE_TEST_CASE("a pack lays out the same when it reads across the link", "[simulator]", float,
                   Complex128) {
  using T = TestType;
  Operands<T> make;
  for (int round = 0; round < 8; ++round) {
    const bool is_mirrored = round >= 4;
    const Matrix<const T> a =
        is_mirrored ? make.triangle(35, Structure::hermitian) : make.dense(33 + round, 70);
    CAPTURE(round, a.row_stride);
    on_device(type_of<T>, "", [&](Job& job) {
      const Packing packing(job.device(), type_of<T>, job.tuning().kernel(type_of<T>));
      const Side side = round % 2 == 0 ? Side::left : Side::right;
      const auto source = job.upload(a);
      const std::vector<std::int32_t> unwritten(packing.packed_bytes(side, a.rows, a.cols) / 4, -1);
      const auto packed = [&](bool is_across_link) {
        const auto memory = job.upload(unwritten);
        const Packed to = packing.packed(memory.data.buffer, side, a.cols);
        PackOptions options{.pads = true, .is_across_link = is_across_link};
        if (is_mirrored) options.mirror = to;
        job.launch(packing.pack<T>(source, 2, to, options), source, memory);
        return job.read(memory);
      };
      const auto usual = packed(false);
      CHECK((usual != unwritten));
      CHECK((packed(true) == usual));
    });
  }
}

TEST_CASE("the norms of a device matrix count what it stands for", "[resident]") {
  const std::vector<double> a{1, -2, 3, NAN, 4, -7, NAN, NAN, 5};
  on_device(Type::d, "", [&](Job& job) {
    const auto all = job.upload(Matrix<const double>{a.data(), 3, 3, 1, 3});
    CHECK(one_norm(job, lower(all)) == 11);
    CHECK(one_norm(job, unit_lower(all)) == 8);
    CHECK(one_norm(job, hermitian(lower(all))) == 15);
    CHECK(largest(job, lower(all).transposed()) == 7);
    CHECK(std::isnan(largest(job, all)));
    fill(job, 2, 9, upper(all));
    CHECK(job.read(all) == std::vector<double>{9, -2, 3, 2, 9, -7, 2, 2, 9});
    CHECK(job.read(diagonal_of(all.row_block({1, 3}))) == std::vector<double>{-2, -7});
  });
}

TEST_CASE("a matrix beyond the limit is refused, and spare buffers make room", "[resident]") {
  on_device(Type::d, "4M", [&](Job& job) {
    for (const Index kib : {3000, 100, 2000, 3900}) job.allocate<std::byte>(kib * 1024);
    const auto held = job.allocate<std::byte>(3 << 20);
    CHECK_THROWS_WITH(job.allocate<std::byte>(2 << 20),
                      "the call needs at least 5 MiB of device memory, and the limit, "
                      "FERRYBLAS_DEVICE_MEMORY, is 4 MiB");
  });
}

}  // namespace
}  // namespace ferryblas::resident
