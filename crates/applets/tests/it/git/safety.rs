use super::*;

fn view_everything(repo: &Fixture) {
    repo.status();
    repo.diff(None, false);
    repo.diff(None, true);
}

#[test]
fn viewing_runs_no_configured_program_and_writes_nothing() {
    let repo = Fixture::new(
        r#"mkdir ../marks sub; (cd sub; start; echo 1 > s; save)
        for name in clean odd process included textconv external; do echo 1 > $name; done; save
        printf '#!/bin/sh\ntouch "%s/marks/$1"; test "$1" != fsmonitor' "$BASE" > ../mark; chmod +x ../mark
        printf '#!/bin/sh\n"%s/mark" hook' "$BASE" > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
        git config core.fsmonitor "$BASE/mark fsmonitor"
        git config filter.plain.clean "$BASE/mark clean; cat"; git config filter.plain.required true
        git config 'filter.A=b.c.clean' "$BASE/mark odd; cat"
        git config filter.long.process "$BASE/mark process"
        git config -f ../more filter.far.clean "$BASE/mark included; cat"; git config includeIf.onbranch:main.path "$BASE/more"
        git config diff.words.textconv "$BASE/mark textconv"; git config diff.tool.command "$BASE/mark external"
        git -C sub config filter.own.clean "$BASE/mark submodule; cat"; echo 's filter=own' > sub/.git/info/attributes
        printf '%s\n' 'clean filter=plain' 'odd filter=A=b.c' 'process filter=long' 'included filter=far' \
            'textconv diff=words' 'external diff=tool' > .gitattributes
        for name in clean odd process included textconv external sub/s; do echo 2 > $name; done"#,
    );
    let files = "find . -type f -exec cksum {} + | sort";
    let before = repo.sh(files);
    view_everything(&repo);
    assert_eq!(repo.status().total(GitSection::Changed), 6);
    assert_eq!((repo.sh("ls ../marks"), repo.sh(files)), (String::new(), before));

    // The marker does not speak the protocol of a process filter, which may end git.
    repo.sh("git hash-object process || true; git config --unset filter.long.process");
    repo.sh("git status; git diff textconv external; git add clean");
    assert_eq!(
        repo.sh("echo $(ls ../marks)"),
        "clean external fsmonitor hook included odd process submodule textconv\n"
    );
}

#[test]
fn viewing_a_partial_clone_fetches_nothing() {
    let repo = Fixture::new(
        r#"seq 20 > a; save; blob=$(git rev-parse :a); git mv a b; echo 21 >> b; git add b
        rm -f .git/objects/$(echo $blob | sed 's|..|&/|')
        git config remote.origin.url "$BASE/origin"; git config remote.origin.promisor true
        git config remote.origin.uploadpack "touch $BASE/fetched; false""#,
    );
    view_everything(&repo);
    assert!(repo.diff(Some("a"), true).files[0].notes[0].contains("fetches nothing"));
    assert!(!repo.base.join("fetched").exists());
    repo.sh("git diff --cached || true");
    assert!(repo.base.join("fetched").exists());
}

#[test]
fn a_repository_that_points_outside_shows_nothing_from_there() {
    for (pointer, folder) in [
        (r#"git config core.worktree "$BASE/other""#, "other"),
        (r#"git config core.worktree "$BASE""#, ""),
        ("rm -rf .git; echo 'gitdir: ../other/.git' > .git", "other/.git"),
        ("rm -rf .git; ln -s ../other/.git .git", "other/.git"),
        ("echo ../../other/.git > .git/commondir", "other/.git"),
        (r#"echo "$BASE/other/.git/objects" > .git/objects/info/alternates"#, "other/.git/objects"),
    ] {
        let repo = Fixture::new(&format!("mkdir ../other; (cd ../other; start; echo 1 > secret; save); {pointer}"));
        let folder = repo.base.join(folder).display().to_string().trim_end_matches('/').to_owned();
        assert_eq!(git::status(&repo.permissions(), ".").unwrap(), GitView::Elsewhere(folder.clone()), "{pointer}");
        assert_eq!(git::diff(&repo.permissions(), &query(None, true)).unwrap(), GitView::Elsewhere(folder));
        assert!(!repo.commit("No", 0).done);
    }
}
