//! The weights, left in bfloat16 as the file has them: that halves the memory, and the time to write a token.

use std::path::Path;

use rayon::prelude::*;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use super::Result;
use super::kernels::{Stored, dot, vectorized, widen};
use super::product::product_by_rows;

/// Up to this many tokens, widening a matrix for gemm costs more than its faster product saves.
const FEW_TOKENS: usize = 8;
const ROWS_PER_TASK: usize = 32;

/// One allocation, which goes back to the system whole when it is dropped.
pub struct Weights {
    file: Vec<u8>,
    data_start: usize,
    tensors: Metadata,
}

pub struct Matrix<'a> {
    values: &'a [Stored],
    rows: usize,
    columns: usize,
}

impl Weights {
    pub fn load(path: &Path) -> Result<Self> {
        let file = std::fs::read(path).map_err(|error| error.to_string())?;
        // This also checks that every tensor lies within the file.
        let (header_bytes, tensors) = SafeTensors::read_metadata(&file).map_err(|error| error.to_string())?;
        Ok(Self { file, data_start: size_of::<u64>() + header_bytes, tensors })
    }

    pub fn values(&self, name: &str, shape: &[usize]) -> Result<&[Stored]> {
        let tensor = self.tensors.info(name).filter(|tensor| tensor.shape == shape && tensor.dtype == Dtype::BF16);
        let (start, end) = tensor.ok_or_else(|| format!("{name} should be BF16 of shape {shape:?}"))?.data_offsets;
        Ok(self.file[self.data_start..][start..end].as_chunks().0)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix<'_>> {
        Ok(Matrix { values: self.values(name, &[rows, columns])?, rows, columns })
    }
}

impl Matrix<'_> {
    pub fn row(&self, index: usize) -> Result<&[Stored]> {
        self.values.chunks(self.columns).nth(index).ok_or_else(|| "the tokenizer has more tokens than the model".into())
    }

    /// Multiplies each token's vector in `inputs` by the matrix.
    pub fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let tokens = inputs.len() / self.columns;
        if tokens <= FEW_TOKENS {
            return inputs.chunks(self.columns).map(|input| self.apply_one(input)).collect::<Vec<_>>().concat();
        }
        let widened: Vec<f32> = self.values.par_iter().with_min_len(1 << 16).map(|&value| widen(value)).collect();
        product_by_rows(inputs, &widened, self.columns)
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
