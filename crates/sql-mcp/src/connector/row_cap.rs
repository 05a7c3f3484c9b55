//! An upstream may stop at a number of rows and not say so. A catalogue or an audit counts as whole only once the
//! upstream has been seen to return more rows than it has.

use db_core::Dialect;

/// A query that reads no table and has more than `rows` rows. It overshoots, so that it is seldom needed.
pub fn probe(dialect: &dyn Dialect, rows: usize) -> String {
    let from = if dialect.facts().engine == "oracle" { " FROM dual" } else { "" };
    let pair = format!("(SELECT 0 AS n{from} UNION ALL SELECT 1{from})");
    let doublings = rows.max(32).ilog2() + 1;
    let tables: Vec<_> = (0..doublings).map(|index| format!("{pair} t{index}")).collect();
    format!("SELECT t0.n FROM {}", tables.join(" CROSS JOIN "))
}

#[cfg(test)]
mod tests {
    use db_core::guard::Parameters;

    use super::probe;
    use crate::connector::engines;

    #[test]
    fn the_probe_passes_every_guard_and_has_more_rows_than_asked() {
        for engine in engines::ALL {
            engine.dialect.check(&probe(engine.dialect, 5000), &Parameters::default()).unwrap();
        }
        let sqlite = rusqlite::Connection::open_in_memory().unwrap();
        for rows in [2, 63, 64, 1000, 1024] {
            let count = format!("SELECT count(*) FROM ({})", probe(sqlite_mcp::ENGINE.dialect, rows));
            assert!(sqlite.query_row(&count, [], |row| row.get::<_, u32>(0)).unwrap() as usize > rows);
        }
    }
}
