//! A read-only MCP server for Oracle Database.
