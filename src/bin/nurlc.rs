fn main() -> std::process::ExitCode {
    nurl_cli::nurlc_main()
}
