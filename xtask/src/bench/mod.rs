//! The benchmarks, a module each.

mod search;
mod spider;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Benchmark {
    /// How often search ranks all the tables of a question first, beside plain BM25
    Search(search::Options),
}

pub fn run(benchmark: &Benchmark) -> Result<()> {
    match benchmark {
        Benchmark::Search(options) => search::run(options),
    }
}
