//! Names the types of a result's columns.

use db_core::guard::Parameter;
use db_core::result::Column;
use db_core::{Error, Result, Session};
use tokio_postgres::types::Type;

use super::{Event, PgSession};
use crate::dialect::types;
use crate::driver::decode::Field;
use crate::driver::request::Request;

impl PgSession {
    pub(super) async fn look_up_types(&mut self, oids: &[u32], prepare: &str) -> Result<()> {
        self.finish().await?;
        let list = format!("{{{}}}", oids.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
        let values = [Parameter::Text(list)];
        self.begin(&Request { prepare, sql: types::LOOKUP, values: &values, types: Vec::new(), row_limit: 0 }).await?;
        loop {
            match self.next_event(1).await.map_err(Error::connection_lost)? {
                Event::Row => {
                    let named = (self.cell(1).to_owned(), self.cell(2) == "t");
                    self.own_types.insert(self.cell(0).parse().unwrap_or_default(), named);
                }
                Event::Columns(_) => {}
                Event::End => return Ok(()),
                Event::Failed(error) => return Err(error.into_error(None)),
            }
        }
    }

    pub(super) fn type_name(&self, oid: u32) -> Option<(String, bool)> {
        let Some(built_in) = Type::from_oid(oid) else { return self.own_types.get(&oid).cloned() };
        let name = built_in.name();
        Some((name.strip_prefix('_').map_or(name.to_owned(), |element| format!("{element}[]")), false))
    }

    pub(super) fn columns(&self, fields: &[Field]) -> Vec<Column> {
        let column = |field: &Field| {
            let (type_name, is_textual) = self.type_name(field.oid).unwrap_or_default();
            types::column(&field.name, &type_name, field.oid, field.modifier, is_textual)
        };
        fields.iter().map(column).collect()
    }
}
