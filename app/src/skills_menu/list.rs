//! The scrolling list. Only the rows near the viewport exist in the page.

use std::mem::{Discriminant, discriminant};

use leptos::prelude::*;
use skilldock_viewmodel::picker::RowId;

use super::keys::{Focus, on_keydown};
use super::rows::row_view;
use super::state::SkillsMenuState;
use crate::ui::is_touch;

pub const LIST_ID: &str = "skills-list";
pub const SKILL_HEIGHT: i32 = 52;
const GROUP_HEIGHT: i32 = 32;
const GROUP_HEIGHT_FOR_FINGERS: i32 = 44;
/// No less than the stylesheet lets the list be, so that its size need not be watched.
const VIEWPORT_HEIGHT: i32 = 570;
const OVERSCAN: i32 = 3 * SKILL_HEIGHT;

/// Where a row is drawn. Its texts are drawn again when any of this changes.
#[derive(Clone, PartialEq)]
pub struct RowLayout {
    pub position: usize,
    pub top: i32,
    pub height: i32,
    id: RowId,
    ordinal: usize,
    search: usize,
}

impl RowLayout {
    /// The third skill of one search keeps its elements as the third of the next, since new ones cost far more.
    fn key(&self) -> (Discriminant<RowId>, usize) {
        (discriminant(&self.id), self.ordinal)
    }
}

/// The scrolling list of groups and skills.
#[component]
pub fn List(menu: SkillsMenuState) -> impl IntoView {
    let scroll_top = RwSignal::new(0);
    let group_height = if is_touch() { GROUP_HEIGHT_FOR_FINGERS } else { GROUP_HEIGHT };
    let edges = Memo::new(move |_| menu.listing.get().edges(group_height, SKILL_HEIGHT));
    let layouts = Memo::new(move |_| {
        let (listing, (search, _), scroll_top) = (menu.listing.get(), menu.search.get(), scroll_top.get());
        let edges = edges.read();
        let row_at = |y: i32| edges.partition_point(|&edge| edge <= y).saturating_sub(1);
        // Each search draws the top of the list again, so there it has no rows to spare.
        let overscan = if scroll_top == 0 { 0 } else { OVERSCAN };
        let mut positions: Vec<usize> =
            (row_at(scroll_top - overscan)..=row_at(scroll_top + VIEWPORT_HEIGHT + overscan)).collect();
        // `aria-activedescendant` needs its row, however far away it has been scrolled.
        if let Some(active) = menu.active.get()
            && let Err(index) = positions.binary_search(&active)
        {
            positions.insert(index, active);
        }
        let layout = |position: usize| {
            let id = listing.row(position)?.id();
            Some(RowLayout {
                position,
                top: edges[position],
                height: edges[position + 1] - edges[position],
                id,
                ordinal: listing.ordinal(position),
                search,
            })
        };
        positions.into_iter().filter_map(layout).collect::<Vec<_>>()
    });

    Effect::new(move || {
        menu.reveal.track();
        let (Some(list), Some(active)) = (menu.list.get(), menu.active.get_untracked()) else { return };
        let edges = edges.read_untracked();
        // The margin keeps a group's heading in sight above its first skill.
        let highest = edges[active] - group_height;
        // Asking the list about itself forces a layout, which most searches can do without.
        if highest <= 0 && scroll_top.get_untracked() == 0 {
            return;
        }
        let lowest = edges[active + 1] + group_height / 2 - list.client_height();
        list.set_scroll_top(list.scroll_top().max(lowest).min(highest));
        scroll_top.set(list.scroll_top());
    });

    let row = move |first: RowLayout| {
        let layout = Memo::new(move |last: Option<&RowLayout>| {
            let layouts = layouts.read();
            layouts.iter().find(|layout| layout.key() == first.key()).or(last).unwrap_or(&first).clone()
        });
        row_view(menu, layout)
    };

    view! {
        <div
            id=LIST_ID
            class="skills-list"
            role="treegrid"
            tabindex="0"
            node_ref=menu.list
            aria-label="Available skills"
            aria-multiselectable="true"
            aria-rowcount=move || menu.listing.get().row_count().to_string()
            aria-activedescendant=move || menu.active_element_id()
            on:keydown=move |event| on_keydown(menu, &event, Focus::List)
            on:scroll=move |event| {
                scroll_top.try_set(event_target::<web_sys::Element>(&event).scroll_top());
            }
        >
            <div
                class="skills-rows"
                role="rowgroup"
                style:height=move || format!("{}px", edges.read().last().unwrap_or(&0))
                // Focus stays out of the rows, which come and go.
                on:mousedown=|event| event.prevent_default()
            >
                <For each=move || layouts.get() key=RowLayout::key children=row />
            </div>
        </div>
    }
}
