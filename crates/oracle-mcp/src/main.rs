fn main() -> std::process::ExitCode {
    db_core::cli::main(&oracle_mcp::ENGINE)
}
