//! Stops a session's statement from a second connection.

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, from_row_opt};

use super::connect::Server;
use crate::dialect::session as sql;

/// Which connection a session is, in the server's eyes.
pub struct Seat {
    id: u32,
    /// After a restart or behind a load balancer, the id alone could be someone else's.
    client: Option<String>,
}

impl Seat {
    pub async fn of(conn: &mut Conn) -> mysql_async::Result<Self> {
        Ok(Self { id: conn.id(), client: client(conn, sql::own_client(conn.id())).await? })
    }

    /// If this fails, the server's own timeout remains.
    pub async fn kill(&self, server: &Server) {
        let Ok(mut conn) = server.log_in().await else { return };
        let is_ours = self.client.is_none()
            || client(&mut conn, sql::client_of(self.id)).await.is_ok_and(|client| client == self.client);
        if is_ours {
            for statement in sql::kill(self.id) {
                let _ = conn.query_drop(statement).await;
            }
        }
        let _ = conn.disconnect().await;
    }
}

async fn client(conn: &mut Conn, sql: String) -> mysql_async::Result<Option<String>> {
    match conn.query_first(sql).await {
        Err(error) if error.is_fatal() => Err(error),
        found => Ok(found.ok().flatten().and_then(|row| from_row_opt(row).ok())),
    }
}
