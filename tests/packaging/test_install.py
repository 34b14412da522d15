"""`cmake --install`, and building against the tree after it has been moved."""

import shlex
from pathlib import Path

import pytest
from harness import BUILD, run
from installed import CLIENT, assert_client_uses_kernels, assert_complete_and_runs_the_demo


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def uses_our_header(prefix, compiler_output):
    """`cc -H` prints a dot before each header that the source itself includes."""
    headers = [Path(line[2:]) for line in compiler_output.splitlines() if line.startswith(". ")]
    return prefix / "include/ferryblas/cblas.h" in map(Path.resolve, headers)


def build_with_cmake(folder, *options):
    run("cmake", "-S", CLIENT, "-B", folder, *options)
    result = run("cmake", "--build", folder)
    return result.stdout + result.stderr


def test_the_moved_tree_runs_the_demo(prefix):
    assert_complete_and_runs_the_demo(prefix)


def test_no_file_needs_the_build_tree(prefix):
    for file in ["bin/ferryblas", "lib/libferryblas.so", "lib/ferryblas/libblas.so.3"]:
        assert str(BUILD) not in run("readelf", "--dynamic", prefix / file).stdout


def test_pkg_config(prefix, tmp_path):
    env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "ferryblas", env=env).stdout)
    compiled = run("cc", "-H", CLIENT / "client.c", *flags, "-o", tmp_path / "client")
    assert uses_our_header(prefix, compiled.stderr)
    assert_client_uses_kernels(tmp_path / "client")


def test_find_package(prefix, tmp_path):
    output = build_with_cmake(tmp_path, "-DWAY=package", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert uses_our_header(prefix, output)
    assert_client_uses_kernels(tmp_path / "client")


def test_find_blas(prefix, tmp_path):
    options = ["-DBLA_PREFER_PKGCONFIG=ON", "-DBLA_PKGCONFIG_BLAS=ferryblas"]
    build_with_cmake(tmp_path, "-DWAY=blas", f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    assert_client_uses_kernels(tmp_path / "client")


def test_find_blas_generic_and_the_library_path(prefix, tmp_path):
    build_with_cmake(tmp_path, "-DWAY=blas", "-DBLA_VENDOR=Generic")
    env = {"LD_LIBRARY_PATH": prefix / "lib/ferryblas"}
    assert_client_uses_kernels(tmp_path / "client", env=env)
