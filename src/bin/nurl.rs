fn main() -> std::process::ExitCode {
    nurl_cli::nurl_main()
}
