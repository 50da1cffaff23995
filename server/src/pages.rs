//! The routes that Leptos renders, and its server functions.

use std::sync::Arc;

use axum::Router;
use axum::extract::{RawQuery, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use leptos::prelude::{LeptosOptions, provide_context, use_context};
use leptos_axum::{LeptosRoutes, ResponseOptions};
use skilldock_api::{Failure, content_policy};
use skilldock_app::{App, SharedBackend, shell};
use skilldock_protocol::ErrorCode;
use skilldock_sessions::Hub;

use crate::assets;
use crate::backend::HubBackend;

pub fn routes(hub: Hub) -> Router {
    let options = LeptosOptions::builder().output_name("skilldock").site_pkg_dir(assets::folder()).build();
    let backend: SharedBackend = Arc::new(HubBackend(hub.clone()));
    let context = move || {
        provide_context(backend.clone());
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
    let new_chat = move |RawQuery(query): RawQuery| async move {
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        Ok::<_, Failure>(Redirect::to(&format!("/chat/{}{query}", hub.blank_session().await?)))
    };
    let listed = leptos_axum::generate_route_list(App).into_iter().filter(|route| route.path() != "/").collect();
    Router::new()
        .route("/", get(new_chat))
        .leptos_routes_with_context(&options, listed, context, page)
        .fallback(not_found)
        .with_state(options)
}
