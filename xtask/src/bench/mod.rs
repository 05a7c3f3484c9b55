//! The benchmarks, a module each.

mod peers;
mod scale;
mod search;
mod spider;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Benchmark {
    /// Speed and memory beside DBHub, MCP Toolbox and the bare driver (the default)
    Peers(peers::Options),
    /// How often search ranks all the tables of a question first, beside plain BM25
    Search(search::Options),
    /// Search's speed and memory on a very large PostgreSQL catalogue
    Scale(scale::Options),
}

pub fn run(benchmark: Option<&Benchmark>) -> Result<()> {
    match benchmark {
        None => peers::run(&peers::Options::default()),
        Some(Benchmark::Peers(options)) => peers::run(options),
        Some(Benchmark::Scale(options)) => scale::run(options),
        Some(Benchmark::Search(options)) => search::run(options),
    }
}
