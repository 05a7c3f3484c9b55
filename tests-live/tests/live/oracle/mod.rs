//! Oracle's fixture, and the tests of what only it does. A scratch database is a schema.

mod connection;
mod grants;
mod session;
mod values;

use tests_live::{Fixture, Suite};

pub fn register(live: &mut Suite) {
    live.fixture("oracle", &FIXTURE);
    live.on("oracle", session::tests());
}

/// Grants the privileges on every object of the given types in the scratch schema.
macro_rules! grant_on_all {
    ($privileges:literal, $types:literal) => {
        concat!(
            "BEGIN FOR o IN (SELECT object_name FROM dba_objects WHERE owner = '{schema}' AND generated = 'N'
                             AND object_name NOT LIKE 'BIN$%' AND object_type IN (",
            $types,
            ")) LOOP EXECUTE IMMEDIATE 'GRANT ",
            $privileges,
            " ON {schema}.\"' || o.object_name || '\" TO {user}'; END LOOP; END;"
        )
    };
}

/// A user cannot be dropped while it has a session, and a killed session takes a moment to go.
const DROP_LOGIN: &str = "BEGIN
    FOR attempt IN 1 .. 120 LOOP
        BEGIN
            FOR s IN (SELECT sid || ',' || serial# AS id FROM v$session WHERE username = '{user}') LOOP
                EXECUTE IMMEDIATE 'ALTER SYSTEM KILL SESSION ''' || s.id || ''' IMMEDIATE';
            END LOOP;
            EXECUTE IMMEDIATE 'DROP USER {user} CASCADE';
            RETURN;
        EXCEPTION WHEN OTHERS THEN
            IF SQLCODE = -1918 THEN RETURN; ELSIF attempt = 120 THEN RAISE; END IF;
            DBMS_SESSION.SLEEP(0.5);
        END;
    END LOOP;
END;";

static FIXTURE: Fixture = Fixture {
    create_database: &["CREATE USER {database} NO AUTHENTICATION", "GRANT UNLIMITED TABLESPACE TO {database}"],
    drop_database: &["DROP USER {database} CASCADE"],
    enter: |login, _| login.clone(),
    on_connect: &["ALTER SESSION SET CURRENT_SCHEMA = {database}"],
    fold: str::to_uppercase,
    create_login: &["CREATE USER {user} IDENTIFIED BY \"{password}\"", "GRANT CONNECT TO {user}"],
    grant_read: &[grant_on_all!("SELECT", "'TABLE', 'VIEW'"), grant_on_all!("EXECUTE", "'TYPE'")],
    grant_write: &[grant_on_all!("INSERT, UPDATE, DELETE, ALTER", "'TABLE'"), "GRANT CREATE TABLE TO {user}"],
    change_password: "ALTER USER {user} IDENTIFIED BY \"{password}\"",
    drop_login: &[DROP_LOGIN],
    grants: grants::GRANTS,
    doctor_login: |script| Some(script.split_once("CREATE USER ")?.1.split(' ').next()?.to_owned()),
    slow: "SELECT COUNT(*) FROM {schema}.numbers a, {schema}.numbers b, {schema}.numbers c, {schema}.numbers d
           WHERE a.n + b.n + c.n + d.n = 0",
    in_flight: "SELECT COUNT(*) FROM v$session WHERE username = '{user}' AND status = 'ACTIVE'",
    leftovers: "SELECT s.sid FROM v$session s WHERE s.username = '{user}'
                AND (s.taddr IS NOT NULL OR s.sid IN (SELECT sid FROM v$lock WHERE type IN ('TX', 'TM', 'UL')))",
    kill_sessions: "SELECT 'ALTER SYSTEM KILL SESSION ''' || sid || ',' || serial# || ''' IMMEDIATE' FROM v$session
                    WHERE username = '{user}' AND status <> 'KILLED'",
    inventory: "SELECT owner || '.' || table_name || '.' || column_name FROM dba_tab_columns
                WHERE owner LIKE '{database}%'",
    writes: &[
        "CREATE TABLE made (n INTEGER)",
        "ALTER TABLE {schema}.shipment ADD added INTEGER",
        "BEGIN DELETE FROM {schema}.shipment; COMMIT; END;",
        "SELECT id FROM {schema}.shipment FOR UPDATE",
        "COMMIT",
        "SET TRANSACTION READ WRITE",
    ],
    value_types: values::TYPES,
    values: values::VALUES,
    long_text: "RPAD(TO_CLOB('x'), {length}, 'x')",
    descriptions: &[
        "COMMENT ON TABLE customer IS 'People who buy'",
        "COMMENT ON COLUMN customer.country IS 'Where they live'",
    ],
    // No `fragments`: the server never takes a second statement, so `session` compares its reading with the guard's.
    ..Fixture::new(&oracle_mcp::ENGINE, connection::connect)
};
