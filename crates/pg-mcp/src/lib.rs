//! A read-only MCP server for PostgreSQL.
