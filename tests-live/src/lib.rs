//! One suite that drives the built servers over MCP against real databases.
