//! The whole catalogue at one moment.

use super::ObjectKind;
use crate::{Reader, Result};

#[derive(Debug, Clone)]
pub struct Object {
    pub schema: String,
    pub name: String,
    pub kind: ObjectKind,
    pub description: Option<String>,
    pub estimated_rows: Option<u64>,
}

pub struct Catalog {
    objects: Vec<Object>,
}

impl Catalog {
    pub(super) async fn read(reader: &Reader) -> Result<Self> {
        let rows = reader.rows(reader.dialect.catalog_sql().objects, &[]).await?;
        let mut objects: Vec<_> = rows
            .iter()
            .map(|row| Object {
                schema: row.text(0).into(),
                name: row.text(1).into(),
                kind: ObjectKind::named(row.text(2)),
                description: row.optional(3),
                estimated_rows: row.number(4),
            })
            .collect();
        objects.sort_by(|a, b| (&a.schema, &a.name).cmp(&(&b.schema, &b.name)));
        Ok(Self { objects })
    }

    /// Sorted by schema, then name.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }
}
