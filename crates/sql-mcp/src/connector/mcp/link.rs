//! One conversation with an MCP server, from the handshake to the calls of its SQL tool.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use db_core::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{sleep_until, timeout};

use super::FAREWELL;
use super::message::{self, Answer};
use super::stdio::Stdio;
use super::streamable::Streamable;
use super::tool::{Offer, Tool};
use crate::connector::config::ToolWishes;
use crate::connector::failure::{reported, unreadable};
use crate::connector::reply::Reply;
use crate::connector::secrets::Secrets;
use crate::connector::upstream::{Details, Fetched, Request};

/// The last version that opens with a handshake, which servers of every age answer.
const PROTOCOL_VERSION: &str = "2025-11-25";
/// For the handshake's replies together, which are read into trees many times their size.
const MAX_HANDSHAKE_BYTES: usize = 2 << 20;
/// Lets an error that says more get in ahead of the plain timeout.
const HEAD_START: Duration = Duration::from_millis(100);

pub enum Transport {
    Stdio(Stdio),
    Streamable(Box<Streamable>),
}

pub struct Link {
    peer: Peer,
    tool: Tool,
    retired: AtomicBool,
    pub details: Details,
}

struct Peer {
    transport: Transport,
    last_id: AtomicU64,
    secrets: Arc<Secrets>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting {
    protocol_version: String,
    #[serde(default)]
    server_info: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolsPage {
    tools: Vec<Offer>,
    next_cursor: Option<String>,
}

impl Link {
    pub async fn open(transport: Transport, wishes: &ToolWishes, secrets: &Arc<Secrets>) -> Result<Self> {
        let peer = Peer { transport, last_id: AtomicU64::new(0), secrets: secrets.clone() };
        let mut room = MAX_HANDSHAKE_BYTES;
        let client = json!({"name": "sql-mcp", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client});
        let greeting: Greeting = peer.ask("initialize", hello, &mut room).await?;
        let way = match &peer.transport {
            Transport::Stdio(_) => "stdio",
            Transport::Streamable(remote) => {
                remote.agree_on(&greeting.protocol_version);
                remote.http.describe()
            }
        };
        peer.notify("notifications/initialized", json!({})).await;

        let (mut offers, mut params) = (Vec::new(), Some(json!({})));
        while let Some(asked) = params {
            let page: ToolsPage = peer.ask("tools/list", asked, &mut room).await?;
            offers.extend(page.tools);
            params = page.next_cursor.filter(|cursor| !cursor.is_empty()).map(|cursor| json!({"cursor": cursor}));
        }
        let names = offers.iter().map(|offer| offer.name.as_str()).collect::<Vec<_>>().join(", ");
        let tool = Tool::choose(&offers, wishes).map_err(|complaint| {
            Error::new(ErrorCode::ConnectionFailed, secrets.hide(&format!("{complaint} It offers: {names}.")))
        })?;
        let server = |part| greeting.server_info[part].as_str().unwrap_or("unknown");
        let details = [
            ("upstream", format!("{} {}, over {way}", server("name"), server("version"))),
            ("tools", names),
            ("choice", format!("the tool {}, with the statement in `{}`", tool.name, tool.sql_arg)),
        ];
        let details = details.map(|(label, detail)| (label, secrets.hide(&detail))).into();
        Ok(Self { peer, tool, retired: AtomicBool::new(false), details })
    }

    pub fn is_usable(&self) -> bool {
        match &self.peer.transport {
            Transport::Stdio(program) => program.is_usable() && !self.retired.load(Relaxed),
            Transport::Streamable(remote) => remote.is_usable(),
        }
    }

    pub async fn call(&self, request: &Request<'_>) -> Result<Fetched> {
        let (id, call) = (self.peer.next_id(), self.tool.call(request.sql, request.rows, request.timeout));
        let noise = async {
            sleep_until(request.deadline.checked_sub(HEAD_START).unwrap_or(request.deadline)).await;
            match &self.peer.transport {
                Transport::Stdio(program) if let Some(noise) = program.noise() => noise,
                _ => std::future::pending().await,
            }
        };
        let error = tokio::select! {
            answer = self.peer.request(id, "tools/call", call.params) => {
                let result = answer?.map_err(|words| reported(&words, &self.peer.secrets))?;
                return Ok(Fetched { reply: Reply::Tool(result), max_rows: call.max_rows });
            }
            () = request.stop.cancelled() => Error::cancelled(),
            noise = noise => noise,
        };
        // No cancel is ever confirmed, and many servers ignore it. A program ends once its other calls have.
        self.retired.store(true, Relaxed);
        let _ = timeout(FAREWELL, self.peer.notify("notifications/cancelled", json!({"requestId": id}))).await;
        Err(error)
    }

    pub async fn end(&self) {
        if let Transport::Streamable(remote) = &self.peer.transport {
            remote.end_session().await;
        }
    }
}

impl Peer {
    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Relaxed) + 1
    }

    async fn request(&self, id: u64, method: &str, params: Value) -> Result<Answer> {
        let message = message::request(id, method, params);
        match &self.transport {
            Transport::Stdio(program) => program.request(id, message).await,
            Transport::Streamable(remote) => remote.request(id, &message).await,
        }
    }

    async fn notify(&self, method: &str, params: Value) {
        let message = message::notification(method, params);
        match &self.transport {
            Transport::Stdio(program) => program.notify(message).await,
            Transport::Streamable(remote) => remote.notify(&message).await,
        }
    }

    /// A request of the handshake. Its result's size is taken from `room`.
    async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value, room: &mut usize) -> Result<T> {
        let result = self.request(self.next_id(), method, params).await?.map_err(|words| {
            let message = format!("The upstream refused `{method}`: {}", self.secrets.hide(&words));
            Error::new(ErrorCode::ConnectionFailed, message)
        })?;
        let unfit = |reason: &str| unreadable(reason, result.get(), &self.secrets);
        // Every reply costs something, so that endless empty pages end too.
        *room = room.checked_sub(result.get().len().max(8192)).ok_or_else(|| unfit("its list of tools is too long"))?;
        serde_json::from_str(result.get()).map_err(|_| unfit(&format!("it is no answer to `{method}`")))
    }
}
