use std::sync::LazyLock;

use async_trait::async_trait;
use skilldock_app::SuggestionsBackend;
use skilldock_library::Suggester;
use skilldock_protocol::{ApiError, ErrorCode, Skill};

use super::HubBackend;

static SUGGESTER: LazyLock<Suggester> = LazyLock::new(Suggester::default);

#[async_trait]
impl SuggestionsBackend for HubBackend {
    async fn suggest_skills(
        &self,
        session_id: String,
        draft: String,
        taken: Vec<String>,
    ) -> Result<Vec<Skill>, ApiError> {
        let library = self.0.session_library(&session_id).await?;
        let fits = tokio::task::spawn_blocking(move || SUGGESTER.suggest(&library, &draft, &taken)).await;
        fits.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))
    }
}
