//! Grouped-query attention over the keys and values of all the tokens read so far.

use rayon::prelude::*;

use super::config::HEAD_SIZE;
use super::kernels::{dot, softmax, vectorized};
use super::product::{product, product_by_rows};

const GROWTH_TOKENS: usize = 512;
const HALF_HEAD: usize = HEAD_SIZE / 2;

/// The rotary position encoding of a run of tokens.
pub struct Rotation(Vec<[(f32, f32); HALF_HEAD]>);

impl Rotation {
    pub fn new(positions: std::ops::Range<usize>, theta: f32) -> Self {
        let speeds: [f32; HALF_HEAD] = std::array::from_fn(|pair| theta.powf(-(pair as f32) / HALF_HEAD as f32));
        Self(positions.map(|position| speeds.map(|speed| (position as f32 * speed).sin_cos())).collect())
    }

    pub fn apply(&self, mut rows: Vec<f32>, scale: f32) -> Vec<f32> {
        let width = rows.len() / self.0.len();
        for (row, angles) in rows.chunks_mut(width).zip(&self.0) {
            for head in row.as_chunks_mut::<HEAD_SIZE>().0 {
                for (pair, (sin, cos)) in angles.iter().enumerate() {
                    let (first, second) = (head[pair] * scale, head[pair + HALF_HEAD] * scale);
                    (head[pair], head[pair + HALF_HEAD]) = (first * cos - second * sin, first * sin + second * cos);
                }
            }
        }
        rows
    }
}

/// One layer's cache, for each key head.
pub struct KvCache(Vec<Head>);

/// A vector for each token read so far.
#[derive(Clone, Default)]
struct Head {
    keys: Vec<[f32; HEAD_SIZE]>,
    values: Vec<[f32; HEAD_SIZE]>,
}

impl KvCache {
    pub fn new(heads: usize) -> Self {
        Self(vec![Head::default(); heads])
    }

    /// Stores the tokens from position `start` on, and gives what each of them sees.
    pub fn attend(&mut self, start: usize, queries: &[f32], keys: &[f32], values: &[f32]) -> Vec<f32> {
        let heads = self.0.len();
        let tokens = keys.len() / (heads * HEAD_SIZE);
        for (index, head) in self.0.iter_mut().enumerate() {
            for (cache, new) in [(&mut head.keys, keys), (&mut head.values, values)] {
                cache.truncate(start);
                cache.reserve_exact((start + tokens).next_multiple_of(GROWTH_TOKENS) - start);
                cache.extend(new.as_chunks::<HEAD_SIZE>().0.iter().skip(index).step_by(heads));
            }
        }
        if tokens == 1 { self.attend_one(queries) } else { self.attend_many(start, tokens, queries) }
    }

    /// The query heads that share a key head become rows of one product, so no key is copied.
    fn attend_many(&self, start: usize, tokens: usize, queries: &[f32]) -> Vec<f32> {
        let heads = self.0.len();
        let group = queries.len() / (tokens * heads * HEAD_SIZE);
        let width = group * HEAD_SIZE;
        let mut seen = vec![0.0; queries.len()];
        for (index, head) in self.0.iter().enumerate() {
            let queries = queries.chunks(width).skip(index).step_by(heads).collect::<Vec<_>>().concat();
            let mut scores = product_by_rows(&queries, head.keys.as_flattened(), HEAD_SIZE);
            scores.par_chunks_mut(start + tokens).enumerate().for_each(|(row, scores)| {
                let (earlier, later) = scores.split_at_mut(start + row / group + 1);
                softmax(earlier);
                later.fill(0.0);
            });
            let rows = product(&scores, head.values.as_flattened(), start + tokens);
            for (target, row) in seen.chunks_mut(width).skip(index).step_by(heads).zip(rows.chunks(width)) {
                target.copy_from_slice(row);
            }
        }
        seen
    }

    fn attend_one(&self, queries: &[f32]) -> Vec<f32> {
        let group = queries.len() / HEAD_SIZE / self.0.len();
        let attend = |(head, query): (usize, &[f32])| {
            let Head { keys, values } = &self.0[head / group];
            vectorized(
                #[inline(always)]
                || {
                    let mut scores = vec![0.0; keys.len()];
                    for (score, key) in scores.iter_mut().zip(keys) {
                        *score = dot(key, query, |value| value);
                    }
                    softmax(&mut scores);
                    let mut seen = [0.0; HEAD_SIZE];
                    for (score, value) in scores.iter().zip(values) {
                        for lane in 0..HEAD_SIZE {
                            seen[lane] += score * value[lane];
                        }
                    }
                    seen
                },
            )
        };
        queries.par_chunks(HEAD_SIZE).enumerate().map(attend).collect::<Vec<_>>().into_flattened()
    }
}
