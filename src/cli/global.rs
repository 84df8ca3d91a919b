//! The flags that every command takes.

use std::path::PathBuf;

use acc_reach::internal::{Policy, Result, locate_policy};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct Global {
    /// The project file, which lists the specs and routes [default: reach.yaml, here or in a folder
    /// above]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A spec's $ref may only point at files inside this folder [default: the spec's git work tree]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
}

impl Global {
    /// The project file that these flags lead to, or the defaults if there is none.
    pub fn policy(&self) -> Result<Policy> {
        locate_policy(self.config.as_deref())
    }
}
