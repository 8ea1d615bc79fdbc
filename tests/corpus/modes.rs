//! The ways in which a program is built and run.

const STRICT_GCC: &str = "gcc -Wall -Wextra -Werror";
const STRICT_CLANG: &str = "clang-19 -Wall -Wextra -Werror";

pub struct Mode {
    /// As an exemption names it.
    pub name: &'static str,
    pub flags: &'static [&'static str],
    /// For the C back end.
    pub cc: &'static str,
}

const fn mode(name: &'static str, flags: &'static [&'static str], cc: &'static str) -> Mode {
    Mode { name, flags, cc }
}

pub const MODES: &[Mode] = &[
    mode("llvm-O0", &["--backend=llvm", "-O0"], ""),
    mode("llvm-O2", &["--backend=llvm", "-O2"], ""),
    mode("llvm-split", &["--backend=llvm", "-O2", "--split=3"], ""),
    mode("llvm-asan", &["--backend=llvm", "-O0", "--sanitize=address,leak"], ""),
    mode("gcc-split", &["--backend=c", "-O2", "--split=2"], STRICT_GCC),
    mode("gcc-ubsan", &["--backend=c", "-O0", "--sanitize=undefined"], STRICT_GCC),
    mode("clang-ubsan", &["--backend=c", "-O0", "--sanitize=undefined"], STRICT_CLANG),
    mode("interp", &["--backend=interp"], ""),
];

impl Mode {
    pub fn is_interpreted(&self) -> bool {
        self.flags.contains(&"--backend=interp")
    }
}
