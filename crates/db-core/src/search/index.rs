//! Where each word of the catalogue occurs.

use serde::Serialize;

use super::graph::Graph;
use super::lexicon::LEXICON;
use super::vocabulary::{Term, Vocabulary};
use super::words::for_each_word;
use crate::catalog::Contents;

/// In order of weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Field {
    Name,
    Column,
    Description,
    Schema,
    ColumnDescription,
}

/// A word's best place in one object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Posting {
    term: Term,
    pub object: u32,
    pub field: Field,
    /// How many words the field has. For the object's name, this word's share of it in 255ths instead.
    pub size: u8,
    pub column: u16,
}

pub(crate) struct SearchIndex {
    pub(super) vocabulary: Vocabulary,
    pub(super) graph: Graph,
    /// Sorted.
    postings: Vec<Posting>,
}

impl SearchIndex {
    pub(crate) fn of(contents: &Contents) -> Self {
        let (mut vocabulary, mut postings, mut found) = (Vocabulary::default(), Vec::new(), Vec::<Posting>::new());
        for (position, object) in contents.objects.iter().enumerate() {
            let mut add = |field, column: usize, text: &str| {
                let (start, column) = (found.len(), column.try_into().unwrap_or(u16::MAX));
                for_each_word(text, |word| {
                    found.push(Posting { term: vocabulary.add(word), object: position as u32, field, size: 0, column });
                });
                let size = (found.len() - start).try_into().unwrap_or(u8::MAX);
                found[start..].iter_mut().for_each(|posting| posting.size = size);
            };
            add(Field::Name, 0, &object.name);
            add(Field::Schema, 0, &object.schema);
            add(Field::Description, 0, object.description.as_deref().unwrap_or_default());
            for (column, (name, description)) in contents.columns(position).enumerate() {
                add(Field::Column, column, name);
                add(Field::ColumnDescription, column, description);
            }
            found.sort_unstable();
            found.dedup_by_key(|posting| posting.term);
            postings.append(&mut found);
        }
        share_out_names(&mut postings, &vocabulary, contents.objects.len());
        postings.sort_unstable();
        postings.shrink_to_fit();
        Self { vocabulary, graph: Graph::of(contents), postings }
    }

    /// Sorted by object.
    pub(super) fn postings(&self, term: Term) -> &[Posting] {
        let rest = &self.postings[self.postings.partition_point(|posting| posting.term < term)..];
        &rest[..rest.partition_point(|posting| posting.term == term)]
    }
}

/// How much it says that an object has something which `count` of `total` have.
pub(super) fn rarity(count: usize, total: usize) -> f32 {
    (1.0 + total as f32 / count.max(1) as f32).ln()
}

/// A word that many names hold, such as a `tbl` prefix, is a small part of each.
fn share_out_names(postings: &mut [Posting], vocabulary: &Vocabulary, objects: usize) {
    let mut names = vec![0_u32; vocabulary.len()];
    postings
        .iter()
        .filter(|posting| posting.field == Field::Name)
        .for_each(|posting| names[posting.term as usize] += 1);
    LEXICON
        .grammar
        .iter()
        .filter_map(|word| vocabulary.find(word))
        .for_each(|term| names[term as usize] = objects as u32);
    let weight = |posting: &Posting| ((objects + 1) as f32 / names[posting.term as usize] as f32).ln();
    for object in postings.chunk_by_mut(|a, b| a.object == b.object) {
        let whole: f32 = object.iter().filter(|posting| posting.field == Field::Name).map(weight).sum();
        for posting in object.iter_mut().filter(|posting| posting.field == Field::Name) {
            posting.size = (255.0 * weight(posting) / whole).round() as u8;
        }
    }
}
