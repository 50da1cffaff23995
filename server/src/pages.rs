//! The routes that Leptos renders, and its server functions.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, RawQuery, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use leptos::prelude::{LeptosOptions, provide_context, use_context};
use leptos_axum::{LeptosRoutes, ResponseOptions};
use skilldock_api::calls::answer_in_process;
use skilldock_api::{Failure, content_policy, with_checked_body};
use skilldock_app::{App, Dispatcher, shell};
use skilldock_protocol::ErrorCode;
use skilldock_protocol::calls::ROUTE_PREFIX;
use skilldock_service::Services;
use tokio::runtime::Handle;

use crate::assets;

/// Nested views recurse deeply, most of all in a debug build.
const RENDER_STACK_BYTES: usize = 16 * 1024 * 1024;

/// The routes of the pages that Leptos draws.
pub fn routes(services: Arc<Services>) -> std::io::Result<Router> {
    let options = LeptosOptions::builder().output_name("skilldock").site_pkg_dir(assets::folder()).build();
    let dispatcher = Dispatcher(Arc::new({
        let services = services.clone();
        move |kind, call| answer_in_process(services.clone(), kind, call)
    }));
    let context = move || {
        provide_context(dispatcher.clone());
        if let (Some(response), Some(nonce)) = (use_context::<ResponseOptions>(), leptos::nonce::use_nonce()) {
            response.insert_header(header::CONTENT_SECURITY_POLICY, content_policy(&nonce));
        }
    };
    let page = {
        let options = options.clone();
        move || shell(options.clone())
    };
    let render = leptos_axum::render_app_async_with_context(context.clone(), page.clone());
    let not_found = move |request: Request| async move {
        let path = request.uri().path();
        if path.starts_with("/api/") || path.starts_with(skilldock_api::ASSET_PREFIX) {
            return Failure::new(ErrorCode::NotFound, format!("There is no route {path}.")).into_response();
        }
        (StatusCode::NOT_FOUND, render(request).await).into_response()
    };
    let new_chat = move |RawQuery(query): RawQuery, Query(params): Query<HashMap<String, String>>| async move {
        let session_id = match scratch_owner(&services, &params).await {
            Some(owner) => owner,
            None => services.sessions.blank_session(None).await?.into(),
        };
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        Ok::<_, Failure>(Redirect::to(&format!("/chat/{session_id}{query}")))
    };
    let listed = leptos_axum::generate_route_list(App).into_iter().filter(|route| route.path() != "/").collect();
    Ok(Router::new()
        .route("/", get(new_chat))
        .leptos_routes_with_context(&options, listed, context, page)
        .fallback(not_found)
        .layer(from_fn_with_state(start_render_thread()?, on_render_thread))
        .with_state(options))
}

/// An applet's link into a scratch folder works only in the chat that has the folder.
async fn scratch_owner(services: &Services, params: &HashMap<String, String>) -> Option<String> {
    params.get("applet")?;
    let target: PathBuf = ["path", "file"].into_iter().filter_map(|name| params.get(name)).collect();
    services.sessions.scratch_owner(&target).await
}

/// Leptos runs the parts of one page as tasks, and a signal panics when two threads reach it at once.
fn start_render_thread() -> std::io::Result<Handle> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let thread = std::thread::Builder::new().name("render".into()).stack_size(RENDER_STACK_BYTES);
    thread.spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

async fn on_render_thread(State(thread): State<Handle>, request: Request, next: Next) -> Response {
    if request.uri().path().starts_with(ROUTE_PREFIX) {
        return match with_checked_body(request).await {
            Ok(request) => with_fitting_status(next.run(request).await).await,
            Err(refusal) => Failure::from(refusal).into_response(),
        };
    }
    let failure = |_| Failure::new(ErrorCode::Internal, "The page could not be drawn.").into_response();
    thread.spawn(next.run(request)).await.unwrap_or_else(failure)
}

/// A server function answers every error with 500, whatever its cause.
async fn with_fitting_status(response: Response) -> Response {
    if response.status() != StatusCode::INTERNAL_SERVER_ERROR {
        return response;
    }
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let unreadable = |_| Failure::new(ErrorCode::Internal, String::from_utf8_lossy(&body));
    serde_json::from_slice(&body).unwrap_or_else(unreadable).into_response()
}
