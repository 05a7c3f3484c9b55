//! A read-only MCP server for MySQL and MariaDB.
