//! What holds on every engine.

mod tools;

pub fn register(live: &mut tests_live::Suite) {
    live.on_every_server(tools::tests());
}
