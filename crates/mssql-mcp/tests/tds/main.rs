//! The real binary against a scripted TDS peer, over TCP and TLS. This shows what goes over the wire and how replies
//! are read. It shows nothing about SQL.

mod audit;
mod login;
mod peer;
mod statements;
mod stopping;
mod values;
