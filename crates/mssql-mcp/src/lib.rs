//! A read-only MCP server for SQL Server and Azure SQL.
