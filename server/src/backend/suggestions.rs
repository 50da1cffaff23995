use std::sync::LazyLock;

use async_trait::async_trait;
use skilldock_app::SuggestionsBackend;
use skilldock_library::Suggester;
use skilldock_protocol::{ApiError, Skill};

use super::{HubBackend, blocking};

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
        blocking(move || SUGGESTER.suggest(&library, &draft, &taken)).await
    }
}
