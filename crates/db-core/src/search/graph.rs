//! Which objects join which.

use std::collections::HashMap;
use std::ops::Range;

use super::lexicon::stem;
use super::words::words;
use crate::catalog::Contents;

/// What is left of a word's score one join away.
const JOIN: f32 = 0.8;
/// And what is left of it in a schema of one table. It falls as the schema grows.
const SCHEMA: f32 = 0.7;

/// The scores of several words at once, so that one walk over the graph serves them all.
pub(super) type Lanes = [f32; 8];

pub(super) struct Graph {
    /// Object `n`'s neighbours are `neighbours[starts[n]..starts[n + 1]]`.
    starts: Vec<usize>,
    neighbours: Vec<u32>,
    /// For each object, the part of a score that it passes on. A join to a table that everything joins says less.
    passes: Vec<f32>,
    schemas: Vec<Range<usize>>,
}

impl Graph {
    pub fn of(contents: &Contents) -> Self {
        let keys = contents.keys.iter().map(|key| (key.from, key.to)).chain(implied_keys(contents));
        let mut edges: Vec<_> =
            keys.filter(|(from, to)| from != to).flat_map(|(a, b)| [(a, b as u32), (b, a as u32)]).collect();
        edges.sort_unstable();
        edges.dedup();
        let starts: Vec<_> =
            (0..=contents.objects.len()).map(|object| edges.partition_point(|edge| edge.0 < object)).collect();
        let mut end = 0;
        let schemas = contents.objects.chunk_by(|a, b| a.schema == b.schema).map(|same| {
            end += same.len();
            end - same.len()..end
        });
        Self {
            passes: starts.windows(2).map(|range| JOIN / ((range[1] - range[0]).max(1) as f32).powf(0.1)).collect(),
            neighbours: edges.iter().map(|edge| edge.1).collect(),
            schemas: schemas.collect(),
            starts,
        }
    }

    pub fn neighbours(&self, object: usize) -> impl Iterator<Item = usize> {
        self.neighbours[self.starts[object]..self.starts[object + 1]].iter().map(|&neighbour| neighbour as usize)
    }

    /// For each object and word, the best of its own score and a part of those within two joins or in its schema.
    pub fn reach(&self, own: &[Lanes]) -> Vec<Lanes> {
        let mut reach = self.spread(&self.spread(own));
        for schema in &self.schemas {
            let best = own[schema.clone()].iter().fold(Lanes::default(), |best, scores| raised(best, scores, 1.0));
            let part = SCHEMA / (schema.len() as f32).powf(0.3);
            reach[schema.clone()].iter_mut().for_each(|scores| *scores = raised(*scores, &best, part));
        }
        reach
    }

    fn spread(&self, scores: &[Lanes]) -> Vec<Lanes> {
        let over_join = |best, neighbour: usize| raised(best, &scores[neighbour], self.passes[neighbour]);
        (0..scores.len()).map(|object| self.neighbours(object).fold(scores[object], over_join)).collect()
    }
}

fn raised(scores: Lanes, others: &Lanes, part: f32) -> Lanes {
    std::array::from_fn(|lane| scores[lane].max(others[lane] * part))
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
