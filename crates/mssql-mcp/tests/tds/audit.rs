//! What is made of the audit's rows. The live suite shows which rows a server gives.

use crate::peer::tokens::table;
use crate::peer::{Answer, Peer, Script, client, command};

fn peer(has_server_level: &'static str, grants: &'static [&'static [&'static str]]) -> Peer {
    Peer::start(Script::new(move |sql| {
        Some(Answer::Whole(match sql {
            _ if sql.contains("has_server_level") => table(&[""; 3], &[&["My Sales", has_server_level, "1"]]),
            _ if sql.contains("grantee_principal_id") => table(&[""; 4], grants),
            "SELECT name FROM sys.database_principals" => table(&[""], &[&["MCP_reader"]]),
            _ if sql.contains("ProductVersion") => table(&[""; 3], &[&["16.0", "My Sales", "reader"]]),
            _ if sql.contains("sys.") => table(&[""], &[]),
            _ => return None,
        }))
    }))
}

#[tokio::test]
async fn the_server_level_is_audited_except_on_azure_sql_database() {
    for (has_server_level, is_asked) in [("1", true), ("0", false)] {
        let peer = peer(has_server_level, &[&["remark", "EXECUTE", "OBJECT::[dbo].[p]", "public"]]);
        client(&peer.login().without("ALLOW_WRITABLE_LOGIN")).await.query("SELECT 1").await.ok();
        assert_eq!(peer.heard().requests.iter().any(|sql| sql.contains("CONTROL SERVER")), is_asked);
    }
}

#[tokio::test]
async fn a_writer_runs_nothing_and_doctor_prints_a_login_that_escapes_what_public_holds() {
    let peer = peer("1", &[&["write", "UPDATE", "OBJECT::[dbo].[t] ([c])", "public"]]);
    let login = peer.login().without("ALLOW_WRITABLE_LOGIN");
    let error = client(&login).await.query("SELECT 42").await.error("write_not_permitted");
    assert!(error.contains("UPDATE on OBJECT::[dbo].[t] ([c]) (through public)"), "{error}");
    assert!(!peer.heard().requests.contains(&"SELECT 42".to_owned()));

    let report = String::from_utf8(command(&login).arg("doctor").output().await.unwrap().stdout).unwrap();
    let script = "USE [My Sales];\nCREATE USER mcp_reader_2 FOR LOGIN mcp_reader_2;\n\
                  ALTER ROLE db_datareader ADD MEMBER mcp_reader_2;\nGRANT SHOWPLAN, VIEW DEFINITION TO mcp_reader_2;\n\
                  DENY UPDATE ON OBJECT::[dbo].[t] ([c]) TO mcp_reader_2;";
    assert!(report.contains(script), "{report}");
}
