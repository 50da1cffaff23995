//! Registered manifests, and what the built-in panels hold.

use crate::{Result, Store};

/// A chat, a file or an applet that was opened lately.
#[derive(Debug, Clone, PartialEq)]
pub struct RecentItem {
    pub kind: String,
    pub label: String,
    pub href: String,
}

/// A named list of quick links.
#[derive(Debug, Clone, PartialEq)]
pub struct LinkList {
    pub id: i64,
    pub title: String,
}

/// A quick link.
#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    pub url: String,
    pub title: String,
}

/// A card on the task board.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    pub number: i64,
    pub title: String,
    pub column: String,
}

impl Store {
    /// Each id with its manifest as JSON, in the order in which they were first registered.
    pub async fn panel_manifests(&self) -> Result<Vec<(String, String)>> {
        let query = sqlx::query_as("SELECT panel_id, manifest FROM panel_manifests ORDER BY rowid");
        Ok(query.fetch_all(&self.readers).await?)
    }

    pub async fn save_panel_manifest(&self, panel_id: &str, manifest: &str) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO panel_manifests VALUES (?, ?) ON CONFLICT DO UPDATE SET manifest = excluded.manifest",
        );
        query.bind(panel_id).bind(manifest).execute(&self.writer).await?;
        Ok(())
    }

    /// Whether there was one.
    pub async fn delete_panel_manifest(&self, panel_id: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM panel_manifests WHERE panel_id = ?").bind(panel_id);
        Ok(query.execute(&self.writer).await?.rows_affected() > 0)
    }

    /// The newest first. A chat has its present title, and is left out when it is deleted or still blank.
    pub async fn recent_items(&self) -> Result<Vec<RecentItem>> {
        let query = sqlx::query_as(
            "SELECT recent_items.kind, coalesce(attributes ->> 'title', label), href FROM recent_items
             LEFT JOIN sessions ON recent_items.kind = 'chat' AND sessions.id = substr(href, length('/chat/') + 1)
             WHERE recent_items.kind != 'chat' OR sessions.kind = 'chat' ORDER BY recent_items.id DESC",
        );
        let rows = query.fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(kind, label, href)| RecentItem { kind, label, href }).collect())
    }

    /// Makes it the newest of at most `keep`. False if it was that already.
    pub async fn note_opened(&self, item: &RecentItem, keep: u32) -> Result<bool> {
        let newest = sqlx::query_as("SELECT href, label FROM recent_items ORDER BY id DESC LIMIT 1");
        let newest: Option<(String, String)> = newest.fetch_optional(&self.readers).await?;
        if newest.is_some_and(|(href, label)| href == item.href && label == item.label) {
            return Ok(false);
        }
        let mut transaction = self.writer.begin().await?;
        let insert = sqlx::query("INSERT OR REPLACE INTO recent_items (kind, label, href) VALUES (?, ?, ?)");
        insert.bind(&item.kind).bind(&item.label).bind(&item.href).execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM recent_items WHERE id NOT IN (SELECT id FROM recent_items ORDER BY id DESC LIMIT ?)")
            .bind(keep)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Whether any was forgotten. An empty prefix forgets all.
    pub async fn forget_opened(&self, href_prefix: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM recent_items WHERE substr(href, 1, length(?1)) = ?1").bind(href_prefix);
        Ok(query.execute(&self.writer).await?.rows_affected() > 0)
    }

    pub async fn link_lists(&self) -> Result<Vec<LinkList>> {
        let rows = sqlx::query_as("SELECT id, title FROM link_lists ORDER BY id").fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(id, title)| LinkList { id, title }).collect())
    }

    pub async fn add_link_list(&self, title: &str) -> Result<i64> {
        let query = sqlx::query("INSERT INTO link_lists (title) VALUES (?)").bind(title);
        Ok(query.execute(&self.writer).await?.last_insert_rowid())
    }

    pub async fn rename_link_list(&self, list: i64, title: &str) -> Result<()> {
        sqlx::query("UPDATE link_lists SET title = ? WHERE id = ?")
            .bind(title)
            .bind(list)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn delete_link_list(&self, list: i64) -> Result<()> {
        sqlx::query("DELETE FROM link_lists WHERE id = ?").bind(list).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn links(&self, list: i64) -> Result<Vec<Link>> {
        let query = sqlx::query_as("SELECT url, title FROM links WHERE list_id = ? ORDER BY id").bind(list);
        Ok(query.fetch_all(&self.readers).await?.into_iter().map(|(url, title)| Link { url, title }).collect())
    }

    /// An address that the list has already keeps its place and takes the new title.
    pub async fn save_link(&self, list: i64, link: &Link) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO links (list_id, url, title) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET title = excluded.title",
        );
        query.bind(list).bind(&link.url).bind(&link.title).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn remove_link(&self, list: i64, url: &str) -> Result<()> {
        sqlx::query("DELETE FROM links WHERE list_id = ? AND url = ?")
            .bind(list)
            .bind(url)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn tasks(&self) -> Result<Vec<Task>> {
        let query = sqlx::query_as("SELECT number, title, board_column FROM tasks ORDER BY number");
        let rows = query.fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(number, title, column)| Task { number, title, column }).collect())
    }

    pub async fn add_task(&self, title: &str, column: &str) -> Result<i64> {
        let query = sqlx::query("INSERT INTO tasks (title, board_column) VALUES (?, ?)").bind(title).bind(column);
        Ok(query.execute(&self.writer).await?.last_insert_rowid())
    }

    pub async fn move_task(&self, number: i64, column: &str) -> Result<()> {
        let query = sqlx::query("UPDATE tasks SET board_column = ? WHERE number = ?");
        query.bind(column).bind(number).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn delete_task(&self, number: i64) -> Result<()> {
        sqlx::query("DELETE FROM tasks WHERE number = ?").bind(number).execute(&self.writer).await?;
        Ok(())
    }
}
