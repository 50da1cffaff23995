//! Inline icons, drawn as strokes on a 16 px grid.

use leptos::prelude::*;

/// One of the page's icons.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IconName {
    Applets,
    ArrowDown,
    Branch,
    DockExpand,
    DockShrink,
    Chart,
    Check,
    ChevronDown,
    ChevronRight,
    Close,
    Copy,
    Dock,
    Download,
    File,
    Folder,
    Fork,
    Image,
    Info,
    Library,
    Menu,
    Minus,
    More,
    Panels,
    Paperclip,
    Pause,
    Pencil,
    Pin,
    Plus,
    Refresh,
    Search,
    Send,
    Settings,
    Shield,
    Sparkles,
    Stop,
    Terminal,
    Trash,
    Warning,
}

impl IconName {
    fn path(self) -> &'static str {
        match self {
            Self::Applets => {
                "M2.5 2.5h4.25v4.25H2.5ZM2.5 9.25h4.25v4.25H2.5ZM9.25 9.25h4.25v4.25H9.25ZM11.4 2.25v4.5M9.15 4.5h4.5"
            }
            Self::DockExpand => "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4",
            Self::DockShrink => "M13.5 6.5h-4v-4M13.5 2.5l-4 4M2.5 9.5h4v4M2.5 13.5l4-4",
            Self::ArrowDown => "M8 3v10M3.5 8.5 8 13l4.5-4.5",
            Self::Branch => {
                "M4.5 10.5a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5ZM11.5 2.5a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5Z\
                 M4.5 2v8.5M11.5 6a5.5 5.5 0 0 1-5.25 6.25"
            }
            Self::Chart => "M2.5 2.5v10a1 1 0 0 0 1 1h10M6 10.5V8M9 10.5v-6M12 10.5v-4",
            Self::Check => "m3 8.5 3.25 3.25L13 4.5",
            Self::ChevronDown => "m4.5 6.5 3.5 3.5 3.5-3.5",
            Self::ChevronRight => "M6.5 4.5 10 8l-3.5 3.5",
            Self::Close => "m4 4 8 8M12 4l-8 8",
            Self::Copy => {
                "M7 5.5h5A1.5 1.5 0 0 1 13.5 7v5a1.5 1.5 0 0 1-1.5 1.5H7A1.5 1.5 0 0 1 5.5 12V7A1.5 1.5 0 0 1 7 5.5Z\
                 M10.5 3.25a1.5 1.5 0 0 0-1.3-.75H4A1.5 1.5 0 0 0 2.5 4v5.2a1.5 1.5 0 0 0 .75 1.3"
            }
            Self::Dock => "M3 3h10a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1ZM10 3v10",
            Self::Download => "M8 2.5v8M4.75 7.5 8 10.75l3.25-3.25M3 13.5h10",
            Self::File => "M9 2H4.5a1 1 0 0 0-1 1v10a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.5ZM9 2v3.5h3.5",
            Self::Folder => "M2 4a1 1 0 0 1 1-1h3l1.5 2H13a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1Z",
            Self::Fork => {
                "M4.5 2a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3ZM11.5 2a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3Z\
                 M8 11a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3ZM4.5 5v1a2 2 0 0 0 2 2h3a2 2 0 0 0 2-2V5M8 8v3"
            }
            Self::Image => {
                "M3.5 2.5h9a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1v-9a1 1 0 0 1 1-1ZM4 13.5l6-6 3.5 3.5M5.75 5.75v.01"
            }
            Self::Info => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 7.5V11M8 5.2v.01",
            Self::Library => "M2.5 2.5h3v11h-3ZM5.5 4.5h3v9h-3M9 4.75l2.4-.65 2.35 8.75-2.4.65Z",
            Self::Menu => "M2.5 4h11M2.5 8h11M2.5 12h11",
            Self::Minus => "M3 8h10",
            Self::More => {
                "M3.25 7.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1ZM8 7.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1Z\
                 M12.75 7.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1Z"
            }
            Self::Panels => "M2.5 2.5h4.25v11H2.5ZM9.25 2.5h4.25v4.25H9.25ZM9.25 9.25h4.25v4.25H9.25Z",
            Self::Paperclip => {
                "m13.25 7.5-5.1 5.1a3.2 3.2 0 0 1-4.5-4.5l5.2-5.2a2.1 2.1 0 0 1 3 3l-5.2 5.2a1 1 0 0 1-1.5-1.5L9.75 5"
            }
            Self::Pause => "M5.75 3.5v9M10.25 3.5v9",
            Self::Pencil => "m2.5 13.5.75-3.25L11 2.5 13.5 5l-7.75 7.75ZM9.5 4 12 6.5",
            Self::Pin => "M5 2h6M6.25 2v4.5L4 9.5v.75h8V9.5l-2.25-3V2M8 10.25V14",
            Self::Plus => "M8 3v10M3 8h10",
            Self::Refresh => "M13.5 8a5.5 5.5 0 1 1-1.6-3.9l1.35 1.4M13.5 2.5v3.25h-3.25",
            Self::Search => "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.5 10.5l3 3",
            Self::Send => "M8 13V3M3.5 7.5 8 3l4.5 4.5",
            Self::Settings => {
                "M2 4.5h6.5M12 4.5h2M2 11.5h2M7.5 11.5H14M10.25 2.75a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5Z\
                 M5.75 9.75a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5Z"
            }
            Self::Shield => "M8 1.75 13 3.5v4.25c0 3-2 5.25-5 6.5-3-1.25-5-3.5-5-6.5V3.5Z",
            Self::Sparkles => "m7 4 1.4 3.6L12 9l-3.6 1.4L7 14l-1.4-3.6L2 9l3.6-1.4ZM12.5 1.75v3.5M10.75 3.5h3.5",
            Self::Stop => "M5 4h6a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1Z",
            Self::Terminal => "m3 4.5 3.5 3.25L3 11M8.5 12H13",
            Self::Trash => "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9M6.75 7.5v3M9.25 7.5v3",
            Self::Warning => "M8 2.25 14.25 13.25H1.75ZM8 6.5V9M8 11.2v.01",
        }
    }
}

/// An icon. It is decoration alone: the control around it carries the name.
#[component]
pub fn Icon(name: IconName) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=name.path() />
        </svg>
    }
}
