//! Grouped-query attention over the keys and values of all the tokens read so far.

use candle_core::{CpuStorage, DType, Device, InplaceOp1, Layout, Result, Storage, Tensor, bail};
use rayon::prelude::*;

use super::config::HEAD_SIZE;
use super::kernels::{dot, softmax, vectorized};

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

/// One layer's cache. Both tensors are (key heads, capacity, head size).
pub struct Memory {
    keys: Tensor,
    values: Tensor,
    heads: usize,
}

impl Memory {
    pub fn new(heads: usize) -> Result<Self> {
        Ok(Self { keys: blank(heads, GROWTH_TOKENS)?, values: blank(heads, GROWTH_TOKENS)?, heads })
    }

    /// Stores the tokens from position `start` on, and gives what each of them sees.
    pub fn attend(&mut self, start: usize, queries: &[f32], keys: Vec<f32>, values: Vec<f32>) -> Result<Vec<f32>> {
        let tokens = keys.len() / (self.heads * HEAD_SIZE);
        for (cache, new) in [(&mut self.keys, keys), (&mut self.values, values)] {
            if cache.dim(1)? < start + tokens {
                let grown = blank(self.heads, (start + tokens).next_multiple_of(GROWTH_TOKENS))?;
                grown.slice_set(cache, 1, 0)?;
                *cache = grown;
            }
            let new = Tensor::from_vec(new, (tokens, self.heads, HEAD_SIZE), &Device::Cpu)?;
            cache.slice_set(&new.transpose(0, 1)?.contiguous()?, 1, start)?;
        }
        if tokens == 1 { self.attend_one(start + 1, queries) } else { self.attend_many(start, tokens, queries) }
    }

    /// The query heads that share a key head become rows of one product, so no key is copied.
    fn attend_many(&self, start: usize, tokens: usize, queries: &[f32]) -> Result<Vec<f32>> {
        let group = queries.len() / (tokens * self.heads * HEAD_SIZE);
        let queries = Tensor::from_slice(queries, (tokens, self.heads, group * HEAD_SIZE), &Device::Cpu)?;
        let attend = |head: usize| {
            let known = |cache: &Tensor| cache.get(head)?.narrow(0, 0, start + tokens);
            let queries = queries.narrow(1, head, 1)?.reshape((tokens * group, HEAD_SIZE))?;
            let scores = queries.matmul(&known(&self.keys)?.t()?)?;
            scores.inplace_op1(&CausalSoftmax { start, group })?;
            scores.matmul(&known(&self.values)?)?.reshape((tokens, group * HEAD_SIZE))
        };
        let seen = (0..self.heads).map(attend).collect::<Result<Vec<_>>>()?;
        Tensor::cat(&seen, 1)?.flatten_all()?.to_vec1()
    }

    fn attend_one(&self, length: usize, queries: &[f32]) -> Result<Vec<f32>> {
        let (keys, values) = (self.keys.storage_and_layout().0, self.values.storage_and_layout().0);
        let (keys, values) = (head_vectors(&keys)?, head_vectors(&values)?);
        let (capacity, group) = (keys.len() / self.heads, queries.len() / HEAD_SIZE / self.heads);
        let attend = |(head, query): (usize, &[f32])| {
            let first = head / group * capacity;
            vectorized(
                #[inline(always)]
                || {
                    let mut scores = vec![0.0; length];
                    for (score, key) in scores.iter_mut().zip(&keys[first..]) {
                        *score = dot(key, query, |value| value);
                    }
                    softmax(&mut scores);
                    let mut seen = [0.0; HEAD_SIZE];
                    for (score, value) in scores.iter().zip(&values[first..]) {
                        for lane in 0..HEAD_SIZE {
                            seen[lane] += score * value[lane];
                        }
                    }
                    seen
                },
            )
        };
        Ok(queries.par_chunks(HEAD_SIZE).enumerate().map(attend).collect::<Vec<_>>().into_flattened())
    }
}

fn blank(heads: usize, capacity: usize) -> Result<Tensor> {
    Tensor::zeros((heads, capacity, HEAD_SIZE), DType::F32, &Device::Cpu)
}

fn head_vectors(storage: &Storage) -> Result<&[[f32; HEAD_SIZE]]> {
    let Storage::Cpu(CpuStorage::F32(values)) = storage else { bail!("the cache should be f32") };
    Ok(values.as_chunks().0)
}

/// Turns scores into weights, with none on later tokens. Each token has `group` rows.
struct CausalSoftmax {
    start: usize,
    group: usize,
}

impl InplaceOp1 for CausalSoftmax {
    fn name(&self) -> &'static str {
        "causal-softmax"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let CpuStorage::F32(scores) = storage else { bail!("scores should be f32") };
        scores.par_chunks_mut(layout.dims()[1]).enumerate().for_each(|(index, row)| {
            let (earlier, later) = row.split_at_mut(self.start + index / self.group + 1);
            softmax(earlier);
            later.fill(0.0);
        });
        Ok(())
    }
}
