fn main() -> std::process::ExitCode {
    db_core::cli::main(&pg_mcp::ENGINE)
}
