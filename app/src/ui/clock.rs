//! Times as the person's browser shows them.

use js_sys::{Date, Intl, JSON, Reflect};

/// The browser's IANA time zone.
pub fn time_zone() -> String {
    let options = Intl::DateTimeFormat::default().resolved_options();
    Reflect::get(&options, &"timeZone".into()).ok().and_then(|zone| zone.as_string()).unwrap_or_else(|| "UTC".into())
}

/// A local time, such as `Mon, Mar 9, 9:00 AM`. The year shows when it is not this one, and any seconds do too.
pub fn local_time(ms: i64) -> String {
    let date = Date::new(&(ms as f64).into());
    let year = if date.get_full_year() == Date::new_0().get_full_year() { "" } else { r#","year":"numeric""# };
    let second = if date.get_seconds() == 0 { "" } else { r#","second":"2-digit""# };
    let options = format!(
        r#"{{"weekday":"short","month":"short","day":"numeric","hour":"numeric","minute":"2-digit"{year}{second}}}"#
    );
    date.to_locale_string("default", &JSON::parse(&options).unwrap_or_default()).into()
}
