"""Declares a fuzzer."""

def fuzz_test(name, deps, runs = 20000, **test):
    """A libFuzzer program that defines the functions of fuzz.h.

    As a test it tries a fixed series of mutants of its seeds. `./dev stress parsers` finds it by
    its tag, and runs it for long, guided by coverage and under the sanitizers.

    Args:
      name: The target's name. Its source is NAME.cc.
      deps: What it fuzzes.
      runs: How many inputs the test tries.
      **test: The attributes of a `cc_test`.
    """
    native.cc_test(
        name = name,
        size = "small",
        srcs = [name + ".cc"],
        args = ["-seed=1", "-keep_seed=1", "-timeout=20", "-runs=%d" % runs],
        tags = ["fuzz"],
        deps = deps + [Label(":fuzz")],
        **test
    )
