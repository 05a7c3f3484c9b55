//! One read-only MCP gateway for many databases and many agents.
