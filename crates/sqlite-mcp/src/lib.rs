//! A read-only MCP server for SQLite.
