fn main() -> std::process::ExitCode {
    labcheck::main()
}
