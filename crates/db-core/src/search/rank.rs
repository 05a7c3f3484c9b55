//! Scores every object for a query: by the words that it has, and by those that it can reach through joins.

use super::graph::Lanes;
use super::index::{SearchIndex, rarity};
use super::page::TOP;
use super::question::Word;
use super::vocabulary::{Meaning, SAME_STEM, is_phrase};
use crate::catalog::Catalog;

/// Keeps a bridge behind the hits that it joins.
const COMPANION: f32 = 0.9;

#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub object: usize,
    pub score: f32,
}

/// The objects that `keep` allows and the query concerns, in no order.
pub(super) fn hits(catalog: &Catalog, query: &str, words: &[Word], keep: impl Fn(usize) -> bool) -> Vec<Hit> {
    let (index, count) = (&catalog.index, catalog.objects().len());
    let named = name_coverage(index, words, count);
    let (mut has_a_word, mut total) = (vec![false; count], vec![0.0; count]);
    for words in words.chunks(Lanes::default().len()) {
        let own = own_scores(index, words, &named);
        for (object, reach) in index.graph.reach(&own).iter().enumerate() {
            has_a_word[object] |= own[object] != Lanes::default();
            total[object] += reach.iter().sum::<f32>();
        }
    }
    let best = total.iter().copied().fold(0.0, f32::max);
    let hit = |object: usize| {
        let entry = &catalog.objects()[object];
        let name = query.strip_prefix(&entry.schema).and_then(|rest| rest.strip_prefix('.')).unwrap_or(query);
        let score = if has_a_word[object] { total[object] } else { total[object] * COMPANION };
        Hit { object, score: if entry.name.eq_ignore_ascii_case(name) { score + best + 1.0 } else { score } }
    };
    let direct = |hit: &Hit| has_a_word[hit.object] || hit.score > total[hit.object];
    let mut hits: Vec<Hit> = (0..count).map(hit).filter(|hit| direct(hit) && keep(hit.object)).collect();
    // A question may need the tables around its hits; a single word asks only for those that have it.
    if words.len() > 1 {
        sort_first(&mut hits, TOP);
        let neighbours = hits.iter().take(TOP).flat_map(|hit| index.graph.neighbours(hit.object));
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
        for posting in index.postings(same[0].term).iter().filter(|posting| posting.is_word_of_name()) {
            coverage[posting.object as usize] += covered * f32::from(posting.size) / 255.0;
        }
    }
    coverage
}

/// For each object and word, the score of the best match in the object itself.
fn own_scores(index: &SearchIndex, words: &[Word], named: &[f32]) -> Vec<Lanes> {
    let mut scores = vec![Lanes::default(); named.len()];
    let holders = |meaning: &Meaning| index.postings(meaning.term).len();
    for (lane, word) in words.iter().enumerate() {
        // A rare spelling of a common word is no rare word.
        let spellings = word.meanings.iter().filter(|meaning| meaning.likeness >= SAME_STEM);
        let common = spellings.map(holders).max().unwrap_or(0);
        for meaning in &word.meanings {
            let holders = if is_phrase(meaning.term) { holders(meaning) } else { holders(meaning).max(common) };
            let worth = word.weight * meaning.likeness * rarity(holders, named.len());
            for posting in index.postings(meaning.term) {
                let object = posting.object as usize;
                let score = &mut scores[object][lane];
                *score = score.max(worth * posting.weight(named[object]) * index.substance[object]);
            }
        }
    }
    scores
}
