//! Hands each request to the module that answers it, and tells the client when the lists change.

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetSkillRequestParams, GetSkillResult, Implementation,
    ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::task::JoinSet;

use super::offer::Offer;
use super::refresh::Offers;
use super::{extension, resources, tools};

const INSTRUCTIONS: &str = "Serves the user's skills: instructions for particular kinds of task. Before a task, look \
                            for one that fits with list_skills, and load it with skill.";

/// One client's session or, where the protocol has none, one request.
pub struct Server {
    offers: Offers,
    /// Dropping it ends the task that notifies the session.
    notifier: Mutex<JoinSet<()>>,
}

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

impl Server {
    pub fn new(mut offers: Offers) -> Self {
        offers.mark_unchanged();
        Self { offers, notifier: Mutex::default() }
    }

    /// Runs `job` where it may block on the disk.
    async fn answer<Answer: Send + 'static>(
        &self,
        job: impl FnOnce(&Offer) -> Result<Answer, ErrorData> + Send + 'static,
    ) -> Result<Answer, ErrorData> {
        let offer = self.offers.borrow().clone();
        let done = tokio::task::spawn_blocking(move || job(&offer)).await;
        done.map_err(|error| ErrorData::internal_error(error.to_string(), None))?
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("skilldock", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult, ErrorData> {
        self.answer(|offer| Ok(ListToolsResult::with_all_items(tools::list(offer)))).await
    }

    async fn call_tool(&self, request: CallToolRequestParams, _: Context) -> Result<CallToolResponse, ErrorData> {
        let (tool, arguments) = (request.name, request.arguments.unwrap_or_default());
        self.answer(move |offer| tools::call(offer, &tool, arguments)).await.map(Into::into)
    }

    async fn list_resources(&self, page: Page, _: Context) -> Result<ListResourcesResult, ErrorData> {
        let cursor = page.and_then(|page| page.cursor);
        self.answer(move |offer| resources::list(offer, cursor.as_deref())).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.answer(move |offer| resources::read(offer, &request.uri)).await.map(Into::into)
    }

    async fn list_skills(&self, page: Page, _: Context) -> Result<ListSkillsResult, ErrorData> {
        let cursor = page.and_then(|page| page.cursor);
        self.answer(move |offer| extension::list(offer, cursor.as_deref())).await
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Context) -> Result<GetSkillResult, ErrorData> {
        self.answer(move |offer| extension::get(offer, &request.uri)).await
    }

    /// Before protocol 2026-07-28, a session is told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (mut offers, peer) = (self.offers.clone(), context.peer);
        self.notifier.lock().spawn(async move {
            while offers.changed().await.is_ok() {
                peer.notify_tool_list_changed().await.ok();
                peer.notify_resource_list_changed().await.ok();
            }
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().resources_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut offers = self.offers.clone();
        let notify = async {
            while offers.changed().await.is_ok() {
                // The sink refuses whichever of the two the client did not ask for.
                context.sink().notify_tool_list_changed().await.ok();
                context.sink().notify_resource_list_changed().await.ok();
            }
        };
        tokio::select! { () = notify => {}, () = context.cancelled() => {} }
        Ok(())
    }
}
