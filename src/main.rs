//! The `reach` command.

mod cli;

use std::process::ExitCode;

use acc_reach::internal::on_large_stack;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // If the command panics, the answer is "could not run".
    on_large_stack(|| std::panic::catch_unwind(cli::run)).unwrap_or(cli::Exit::CouldNotRun).into()
}
