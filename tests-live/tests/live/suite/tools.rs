//! The way from a question to its rows.

use serde_json::json;
use tests_live::{Db, Outcome, Test, tests};

pub fn tests() -> Vec<Test<Db>> {
    tests![a_query_gives_its_rows]
}

async fn a_query_gives_its_rows(db: &Db) -> Outcome {
    let reply = db.client().await.query(db.sql("SELECT COUNT(*), MIN(n), MAX(n) FROM {schema}.numbers")).await;
    assert_eq!(reply.rows(), json!([[2048, 1, 2048]]));
    Ok(())
}
