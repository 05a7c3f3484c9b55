//! Which objects join which.

use std::collections::HashMap;

use super::lexicon::stem;
use super::words::words;
use crate::catalog::Contents;

pub(super) struct Graph {
    neighbours: Vec<Vec<u32>>,
}

impl Graph {
    pub fn of(contents: &Contents) -> Self {
        let mut neighbours = vec![Vec::new(); contents.objects.len()];
        let declared = contents.keys.iter().map(|key| (key.from, key.to));
        for (from, to) in declared.chain(implied_keys(contents)).filter(|(from, to)| from != to) {
            neighbours[from].push(to as u32);
            neighbours[to].push(from as u32);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self { neighbours }
    }

    pub fn neighbours(&self, object: usize) -> impl ExactSizeIterator<Item = usize> {
        self.neighbours[object].iter().map(|&neighbour| neighbour as usize)
    }
}

/// Many databases declare no keys, and no view does. A `customer_id` still points at its schema's `customers`.
/// Such a guess helps the ranking, and is never reported as a join.
fn implied_keys(contents: &Contents) -> Vec<(usize, usize)> {
    const KEY_ENDINGS: [&str; 5] = ["id", "key", "code", "no", "fk"];
    const TABLE_PREFIXES: [&str; 5] = ["tbl", "tb", "t", "dim", "ref"];
    let mut tables = HashMap::new();
    for (position, object) in contents.objects.iter().enumerate() {
        let words = words(&object.name);
        let prefixed = words.len() > 1 && TABLE_PREFIXES.contains(&&*words[0]);
        tables.entry((&object.schema, stem(&words[usize::from(prefixed)..].concat()))).or_insert(position);
    }
    let mut keys = Vec::new();
    for (position, object) in contents.objects.iter().enumerate() {
        for (column, _) in contents.columns(position) {
            let subject = KEY_ENDINGS.iter().find_map(|ending| {
                let (subject, end) = column.split_at_checked(column.len().checked_sub(ending.len())?)?;
                end.eq_ignore_ascii_case(ending).then_some(subject)
            });
            let subject = subject.map(|subject| stem(&words(subject).concat()));
            keys.extend(subject.and_then(|subject| tables.get(&(&object.schema, subject))).map(|&to| (position, to)));
        }
    }
    keys
}
