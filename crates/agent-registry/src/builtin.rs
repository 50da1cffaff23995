//! The built-in model, or its absence in a build without that feature.

#[cfg(feature = "builtin-model")]
pub(crate) use skilldock_local_model::BuiltinModels;

#[cfg(not(feature = "builtin-model"))]
pub(crate) use self::absent::{BuiltinModels, model};

pub(crate) const IS_BUILT: bool = cfg!(feature = "builtin-model");

#[cfg(feature = "builtin-model")]
pub(crate) fn model(
    models: &BuiltinModels,
    max_output_tokens: Option<u32>,
) -> crate::Result<std::sync::Arc<dyn skilldock_agent::Model>> {
    Ok(models.model(max_output_tokens))
}

#[cfg(not(feature = "builtin-model"))]
mod absent {
    use std::path::PathBuf;
    use std::sync::Arc;

    use skilldock_agent::Model;
    use skilldock_protocol::{ApiError, BuiltinAction, BuiltinModel, ErrorCode, ModelInfo};

    use crate::Result;

    #[derive(Clone)]
    pub struct BuiltinModels;

    impl BuiltinModels {
        pub fn new(_folder: PathBuf, _on_change: impl Fn(Vec<BuiltinModel>)) -> Self {
            Self
        }

        pub fn list(&self) -> Vec<BuiltinModel> {
            Vec::new()
        }

        pub fn ready(&self) -> Vec<ModelInfo> {
            Vec::new()
        }

        pub async fn act(&self, _action: BuiltinAction) -> Result<()> {
            Err(not_built())
        }
    }

    pub fn model(_models: &BuiltinModels, _max_output_tokens: Option<u32>) -> Result<Arc<dyn Model>> {
        Err(not_built())
    }

    fn not_built() -> ApiError {
        ApiError::new(ErrorCode::UnknownModel, "This Skilldock was built without the built-in model.")
    }
}
