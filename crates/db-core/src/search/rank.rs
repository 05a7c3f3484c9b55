//! Scores every object for a query: by the words that it has, and by those that it can reach through joins.

use super::index::{Field, Posting, SearchIndex, rarity};
use super::question::Word;
use super::vocabulary::{Meaning, SAME_STEM};
use crate::catalog::Catalog;

/// What is left of a word's score one join away.
const JOIN: f32 = 0.6;
/// How many of the best hits bring their neighbours along.
const LEADERS: usize = 5;

#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub object: usize,
    pub score: f32,
}

/// The objects that `keep` allows and the query concerns, in no order.
pub(super) fn hits(catalog: &Catalog, query: &str, words: &[Word], keep: impl Fn(usize) -> bool) -> Vec<Hit> {
    let (index, count) = (&catalog.index, catalog.objects().len());
    let named = name_coverage(index, words, count);
    let (mut own, mut total) = (vec![0.0; count], vec![0.0; count]);
    for word in words {
        let scores = word_scores(index, word, &named);
        let reach = spread(index, &spread(index, &scores));
        for object in 0..count {
            own[object] += scores[object];
            total[object] += reach[object];
        }
    }
    let best = total.iter().copied().fold(0.0, f32::max);
    let hit = |object: usize| {
        let entry = &catalog.objects()[object];
        let name = query.strip_prefix(&entry.schema).and_then(|rest| rest.strip_prefix('.')).unwrap_or(query);
        Hit { object, score: total[object] + if entry.name.eq_ignore_ascii_case(name) { best + 1.0 } else { 0.0 } }
    };
    let direct = |hit: &Hit| own[hit.object] > 0.0 || hit.score > total[hit.object];
    let mut hits: Vec<Hit> = (0..count).map(hit).filter(|hit| direct(hit) && keep(hit.object)).collect();
    if words.len() > 1 {
        sort_first(&mut hits, LEADERS);
        let neighbours = hits.iter().take(LEADERS).flat_map(|hit| index.graph.neighbours(hit.object));
        let mut neighbours: Vec<_> = neighbours.collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        hits.extend(neighbours.into_iter().map(hit).filter(|hit| !direct(hit) && keep(hit.object)));
    }
    hits
}

/// Puts the best `count` hits first, in order. Equal scores keep the catalogue's order.
pub(super) fn sort_first(hits: &mut [Hit], count: usize) {
    let order = |a: &Hit, b: &Hit| b.score.total_cmp(&a.score).then(a.object.cmp(&b.object));
    if count < hits.len() {
        hits.select_nth_unstable_by(count, order);
    }
    let count = count.min(hits.len());
    hits[..count].sort_unstable_by(order);
}

/// For each object, how much of its name the query holds.
fn name_coverage(index: &SearchIndex, words: &[Word], count: usize) -> Vec<f32> {
    let mut coverage = vec![0.0_f32; count];
    let mut meanings: Vec<_> = words.iter().flat_map(|word| &word.meanings).collect();
    meanings.sort_by_key(|meaning| meaning.term);
    for same in meanings.chunk_by(|a, b| a.term == b.term) {
        let covered = same.iter().map(|meaning| meaning.extent * meaning.likeness).sum::<f32>().min(1.0);
        for posting in index.postings(same[0].term).iter().filter(|posting| posting.field == Field::Name) {
            coverage[posting.object as usize] += covered * f32::from(posting.size) / 255.0;
        }
    }
    coverage
}

fn word_scores(index: &SearchIndex, word: &Word, named: &[f32]) -> Vec<f32> {
    let mut scores = vec![0.0_f32; named.len()];
    let holders = |meaning: &Meaning| index.postings(meaning.term).len();
    // A rare spelling of a common word is no rare word.
    let common = word.meanings.iter().filter(|meaning| meaning.likeness >= SAME_STEM).map(holders).max().unwrap_or(0);
    for meaning in &word.meanings {
        let worth = word.weight * meaning.likeness * rarity(holders(meaning).max(common), named.len());
        for posting in index.postings(meaning.term) {
            let object = posting.object as usize;
            scores[object] = scores[object].max(worth * field_weight(posting, named[object]));
        }
    }
    scores
}

pub(super) fn field_weight(posting: &Posting, name_coverage: f32) -> f32 {
    match posting.field {
        Field::Name => 1.0 + name_coverage,
        Field::Column => 0.6 + 0.4 / f32::from(posting.size),
        Field::Description => 0.7,
        Field::Schema => 0.5,
        Field::ColumnDescription => 0.4,
    }
}

/// Gives each object the best of its own score and a part of its neighbours'.
fn spread(index: &SearchIndex, scores: &[f32]) -> Vec<f32> {
    let mut spread = scores.to_vec();
    for (object, &score) in scores.iter().enumerate().filter(|(_, score)| **score > 0.0) {
        for neighbour in index.graph.neighbours(object) {
            spread[neighbour] = spread[neighbour].max(score * JOIN);
        }
    }
    spread
}
