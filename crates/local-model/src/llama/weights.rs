//! The weights, left in bfloat16 as the file has them: that halves the memory, and the time to write a token.

use std::path::Path;

use candle_core::safetensors::BufferedSafetensors;
use candle_core::{DType, Device, Result, Tensor, bail};
use rayon::prelude::*;

use super::kernels::{Stored, dot, vectorized, widen};

/// Up to this many tokens, widening a matrix for candle costs more than its faster product saves.
const FEW_TOKENS: usize = 8;
const ROWS_PER_TASK: usize = 32;

/// One allocation, which goes back to the system whole when it is dropped.
pub struct Weights(BufferedSafetensors);

pub struct Matrix<'a> {
    values: &'a [Stored],
    rows: usize,
    columns: usize,
}

impl Weights {
    pub fn load(path: &Path) -> Result<Self> {
        BufferedSafetensors::new(std::fs::read(path)?).map(Self)
    }

    pub fn values(&self, name: &str, shape: &[usize]) -> Result<&[Stored]> {
        let view = self.0.get(name)?;
        if view.shape() != shape || DType::try_from(view.dtype())? != DType::BF16 {
            bail!("{name} should be BF16 of shape {shape:?}");
        }
        Ok(view.data().as_chunks().0)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix<'_>> {
        Ok(Matrix { values: self.values(name, &[rows, columns])?, rows, columns })
    }
}

impl Matrix<'_> {
    pub fn row(&self, index: usize) -> Result<&[Stored]> {
        match self.values.chunks(self.columns).nth(index) {
            Some(row) => Ok(row),
            None => bail!("the tokenizer has more tokens than the model"),
        }
    }

    /// Multiplies each token's vector in `inputs` by the matrix.
    pub fn apply(&self, inputs: &[f32]) -> Result<Vec<f32>> {
        let tokens = inputs.len() / self.columns;
        if tokens <= FEW_TOKENS {
            return Ok(inputs.chunks(self.columns).map(|input| self.apply_one(input)).collect::<Vec<_>>().concat());
        }
        let widened: Vec<f32> = self.values.par_iter().with_min_len(1 << 16).map(|&value| widen(value)).collect();
        let matrix = Tensor::from_vec(widened, (self.rows, self.columns), &Device::Cpu)?;
        Tensor::from_slice(inputs, (tokens, self.columns), &Device::Cpu)?.matmul(&matrix.t()?)?.flatten_all()?.to_vec1()
    }

    fn apply_one(&self, input: &[f32]) -> Vec<f32> {
        let mut outputs = vec![0.0; self.rows];
        let blocks = self.values.par_chunks(ROWS_PER_TASK * self.columns);
        outputs.par_chunks_mut(ROWS_PER_TASK).zip(blocks).for_each(|(outputs, block)| {
            vectorized(
                #[inline(always)]
                || {
                    for (output, row) in outputs.iter_mut().zip(block.chunks_exact(self.columns)) {
                        *output = dot(row, input, widen);
                    }
                },
            );
        });
        outputs
    }
}
