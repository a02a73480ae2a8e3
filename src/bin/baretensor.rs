//! The command-line tool.

fn main() -> std::process::ExitCode {
    baretensor::tool::execute(std::env::args_os(), None).into()
}
