//! The nurl and nurlc commands.

pub fn nurl_main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}

pub fn nurlc_main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
