//! The `reach` command.

mod cli;

use std::process::ExitCode;

use acc_reach::internal::STACK_BYTES;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The command gets a thread of its own for the stack. If it panics, the answer is "could not run".
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::run) {
        Ok(command) => command.join().unwrap_or(cli::Exit::CouldNotRun),
        Err(_) => cli::run(),
    }
    .into()
}
