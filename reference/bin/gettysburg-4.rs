fn main() -> std::process::ExitCode {
    labcheck::reference_main("gettysburg-4")
}
