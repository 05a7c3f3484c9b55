//! The live suite. `suite` states each behaviour once for all engines; an engine's module has its fixture and the
//! tests of what only it does.

<<<<<<< HEAD
mod mysql;
=======
mod oracle;
>>>>>>> cdf7571 (Document Oracle, audit grant options, and check its SQL in CI)
mod postgres;
mod sqlite;
mod suite;

fn main() -> std::process::ExitCode {
    let mut live = tests_live::Suite::default();
    suite::register(&mut live);
    oracle::register(&mut live);
    postgres::register(&mut live);
    sqlite::register(&mut live);
    mysql::register(&mut live);
    live.run()
}
