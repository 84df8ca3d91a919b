//! The `reach` command.

mod cli;

use std::process::ExitCode;

use acc_reach::internal::on_large_stack;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // If any thread panics, the answer is "could not run". The service has a hook of its own.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(cli::Exit::CouldNotRun as i32);
    }));
    on_large_stack(cli::run).into()
}
