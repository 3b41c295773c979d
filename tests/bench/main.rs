//! The benchmark: `cargo bench`, or `cargo bench -- PART...`. docs/benchmark.md has the method.

#[cfg(target_os = "linux")]
mod parts;

fn main() {
    #[cfg(target_os = "linux")]
    parts::run(&std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect::<Vec<_>>());
}
