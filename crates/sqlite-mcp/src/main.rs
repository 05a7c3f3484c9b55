fn main() -> std::process::ExitCode {
    db_core::cli::main(&sqlite_mcp::ENGINE)
}
