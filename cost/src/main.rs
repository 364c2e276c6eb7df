fn main() -> std::process::ExitCode {
    cost::cli::main()
}
