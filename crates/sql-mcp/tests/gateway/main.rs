//! The built gateway on SQLite files. What needs a database server is in `tests-live`.

mod access;
mod command_line;
mod endpoints;
mod load;
mod settings;
mod shop;
mod start_up;
mod tools;
