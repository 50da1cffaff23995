//! The OpenAPI document.

use axum::Json;
use skilldock_protocol::{ClientMessage, LiveMessage};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, ResponseBuilder, Schema};

use crate::Failure;

/// The document before any route has added its entry.
#[derive(OpenApi)]
#[openapi(
    info(
        title = "Skilldock",
        description = "The socket at /ws takes `ClientMessage` frames, and sends `StoredEvent` and `LiveMessage` frames."
    ),
    security(("token" = [])),
    components(schemas(Failure, ClientMessage, LiveMessage))
)]
pub(crate) struct Outline;

/// Completes the document with what all routes have in common.
pub(crate) fn document(mut document: utoipa::openapi::OpenApi) -> Json<utoipa::openapi::OpenApi> {
    let components = document.components.get_or_insert_default();
    components.schemas.values_mut().for_each(use_wire_names);
    for scheme in ["token", "callbackToken"] {
        components.add_security_scheme(scheme, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    }
    let failure = ResponseBuilder::new()
        .description("A refusal or failure.")
        .content("application/json", Content::new(Some(Ref::from_schema_name("Failure"))))
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.patch, &mut path.delete].into_iter().flatten() {
            operation.tags = None;
            operation.responses.responses.insert("default".to_owned(), failure.clone().into());
        }
    }
    Json(document)
}

/// utoipa does not read serde's `rename_all_fields`, so it gives the fields of variants their Rust names.
fn use_wire_names(schema: &mut RefOr<Schema>) {
    match schema {
        RefOr::T(Schema::OneOf(choice)) => choice.items.iter_mut().for_each(use_wire_names),
        RefOr::T(Schema::AllOf(parts)) => parts.items.iter_mut().for_each(use_wire_names),
        RefOr::T(Schema::Object(object)) => {
            let properties = std::mem::take(&mut object.properties).into_iter();
            object.properties = properties.map(|(name, property)| (camel_case(&name), property)).collect();
            object.required.iter_mut().for_each(|name| *name = camel_case(name));
        }
        _ => {}
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().chars();
    let capital = |(index, letter): (usize, char)| if index == 0 { letter.to_ascii_uppercase() } else { letter };
    first.chain(words.flat_map(|word| word.char_indices().map(capital))).collect()
}
