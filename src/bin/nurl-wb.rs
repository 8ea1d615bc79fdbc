fn main() -> std::process::ExitCode {
    nurl_wb_cli::main()
}
