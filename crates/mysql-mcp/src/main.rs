fn main() -> std::process::ExitCode {
    db_core::cli::main(&mysql_mcp::ENGINE)
}
