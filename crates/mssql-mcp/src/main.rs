fn main() -> std::process::ExitCode {
    db_core::cli::main(&mssql_mcp::ENGINE)
}
