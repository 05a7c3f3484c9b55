//! `--healthcheck`, for an image that has no curl.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::settings::Listener;

const PATIENCE: Duration = Duration::from_secs(5);

/// Whether `/health` answers 200 on the first listener.
pub async fn probe(listeners: &[Listener]) -> bool {
    let Some(address) = listeners.first().map(Listener::local_address) else { return false };
    let outcome = tokio::time::timeout(PATIENCE, ask(address)).await.unwrap_or_else(|elapsed| Err(elapsed.into()));
    outcome.inspect_err(|error| tracing::error!("http://{address}/health is not healthy: {error}")).is_ok()
}

async fn ask(address: SocketAddr) -> io::Result<()> {
    let mut stream = TcpStream::connect(address).await?;
    stream
        .write_all(format!("GET /health HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").as_bytes())
        .await?;
    let mut status = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut status).await?;
    if status.ends_with(b" 200") { Ok(()) } else { Err(io::Error::other(status.escape_ascii().to_string())) }
}
