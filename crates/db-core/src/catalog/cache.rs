//! Keeps the catalogue until the database says that it has changed.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::Catalog;
use crate::{Reader, Result, Row};

#[derive(Default)]
pub(crate) struct CatalogCache(Mutex<Option<(Row, Arc<Catalog>)>>);

impl CatalogCache {
    pub async fn current(&self, reader: &Reader, refresh: bool) -> Result<Arc<Catalog>> {
        let stamp = reader.row(reader.dialect.catalog_sql().stamp).await?;
        let mut cached = self.0.lock().await;
        match &*cached {
            Some((known, catalog)) if !refresh && *known == stamp => Ok(catalog.clone()),
            _ => Ok(cached.insert((stamp, Arc::new(Catalog::read(reader).await?))).1.clone()),
        }
    }
}
