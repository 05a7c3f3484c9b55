//! The audit's answers that depend on how these servers hand out rights.

use serde_json::json;
use tests_live::{Db, Login, Outcome, Test, tests};

use super::is_mariadb;

pub fn tests() -> Vec<Test<Db>> {
    tests![
        a_role_that_only_reads_passes_and_stays_inactive,
        a_grant_to_the_same_name_at_another_host_is_found,
        what_every_login_holds_is_found_and_doctors_script_removes_it,
    ]
}

async fn a_role_that_only_reads_passes_and_stays_inactive(db: &Db) -> Outcome {
    let role = "`{user} r``o'le`";
    db.execute(&format!("CREATE ROLE {role}; GRANT SELECT ON *.* TO {role}; GRANT {role} TO {{user}}")).await?;
    let reply = db.client().await.query("SELECT COUNT(*) FROM mysql.db").await;
    db.execute(&format!("DROP ROLE {role}")).await?;
    reply.error("permission_denied");
    Ok(())
}

async fn a_grant_to_the_same_name_at_another_host_is_found(db: &Db) -> Outcome {
    let login = db.new_writer().await?;
    let client = db.client_as(&login.with("ALLOW_WRITABLE_LOGIN", true)).await;
    let host = client.query("SELECT SUBSTRING_INDEX(USER(), '@', -1)").await.rows()[0][0].to_string();
    db.execute_for(&login, &[&format!("CREATE USER {{user}}@{host} IDENTIFIED BY '{{password}}'")]).await?;
    let reply = db.client_as(&login).await.query("SELECT 1").await;
    db.execute_for(&login, &[&format!("DROP USER {{user}}@{host}")]).await?;
    assert!(reply.error("write_not_permitted").contains("another host"));
    Ok(())
}

async fn what_every_login_holds_is_found_and_doctors_script_removes_it(db: &Db) -> Outcome {
    let db = &db.on_private_server().await?;
    db.execute("CREATE ROLE everyone, nested, harmless; GRANT nested TO everyone").await?;
    db.execute("GRANT DELETE ON {database}.shipment TO nested").await?;
    let setups: &[(&str, &str)] = if is_mariadb(db).await? {
        &[("GRANT UPDATE (email) ON {database}.customer TO PUBLIC", "PUBLIC"), ("GRANT everyone TO PUBLIC", "DELETE")]
    } else {
        &[
            ("SET GLOBAL mandatory_roles = 'harmless, everyone@%'", "everyone"),
            ("SET GLOBAL partial_revokes = ON, activate_all_roles_on_login = ON, mandatory_roles = 'nested'", "nested"),
        ]
    };
    for (setup, named) in setups {
        db.execute(setup).await?;
        let refusal = db.client().await.query("SELECT 1").await.error("write_not_permitted");
        assert!(refusal.contains(named), "{refusal}");
        let login = follow_doctor(db, &db.reader).await?;
        assert_eq!(db.client_as(&login).await.query("SELECT n FROM one_row").await.rows(), json!([[1]]));
    }
    if is_mariadb(db).await? {
        // The reader has passed so far although PUBLIC may write to `test`.
        let refusal = db.client_as(&db.reader.with("DATABASE", "test")).await.query("SELECT 1").await;
        assert!(refusal.error("write_not_permitted").contains("`test`.* (through PUBLIC)"));
        let login = follow_doctor(db, &db.reader.with("DATABASE", "test")).await?;
        db.client_as(&login).await.query("SELECT 1").await.ok();
    }
    Ok(())
}

/// Runs the script that `doctor` prints for `login`, and gives the login that it creates.
async fn follow_doctor(db: &Db, login: &Login) -> Outcome<Login> {
    let report = String::from_utf8(db.command(login).arg("doctor").output().await?.stdout)?;
    let script = &report[report.find("CREATE USER `").expect(&report)..];
    db.execute(script).await?;
    let user = (db.fixture.doctor_login)(script).expect(script);
    Ok(login.with("USER", user).with("PASSWORD", script.split('\'').nth(1).expect(script)))
}
