//! Everyday words of software work, and what a skill is likely to say in their place.

/// On each line, any phrase before the colon also looks for those after it. With no colon, each looks for the others.
/// A phrase has one or two words, not counting those of grammar.
pub(super) const TABLE: &str = "
    pr, pull request, merge request
    ci, continuous integration, cicd
    ci, cicd: pipeline, github actions
    repo, repository
    db, database
    k8s, kubernetes, kube
    js, javascript
    ts, typescript
    py, python
    postgres, postgresql, psql
    mongo, mongodb
    node, nodejs
    csharp, dotnet
    goroutine: golang
    auth, authentication, login, signin
    authz, rbac, permission, authorization
    sso, oidc: oauth, authentication
    2fa, mfa
    config, configuration, settings
    env, environment
    var, variable
    dep, deps, dependency
    doc, documentation
    spec, specification
    app, application
    lib, library
    pkg, package
    infra, infrastructure
    iac: terraform, infrastructure
    prod, production
    perf, performance
    a11y, accessibility, wcag
    i18n, l10n, internationalization, localization
    e2e: playwright, cypress
    tdd, test driven
    ui, user interface, frontend
    ux, user experience, usability
    cli, command line
    ml, machine learning
    llm, language model
    chatgpt, gpt: ai, llm
    rag, retrieval augmented
    eval, evaluation
    regex, regexp, regular expression
    vuln, vulnerability, cve
    pentest, penetration test
    ssl, tls, certificate
    oom: memory
    venv, virtualenv, virtual environment
    bash, shell
    swagger, openapi
    ppt, pptx, powerpoint, slides, deck
    xlsx, excel, spreadsheet
    cv, resume
    kpi, metric
    chart, graph, plot
    picture, photo, image
    site, website, webpage
    phone, mobile
    iphone, ipad: ios
    tweet, twitter
    changelog, release notes
    dupe, duplicate
    bug, crash, broken, exception, traceback: debug
    flaky, intermittent, nondeterministic
    sometimes, randomly, occasionally: flaky, intermittent
    slow, sluggish, laggy, faster, speed: performance, optimize
    hang, freeze, stuck: deadlock, timeout
    outage, downtime: incident
    postmortem, incident review
    messy, tidy, cleanup: refactor
    bump, outdated: upgrade
    ship, rollout: deploy, release
    bill, spend, expensive, cheaper: cost
    pay, checkout, subscription: payment, billing
    password, credential, api key: secret
    hack, exploit, insecure: security, vulnerability
    alert, uptime: monitoring
    diff: code review
    commit, rebase, branch, stash: git
    font, typeface: typography
    ugly, prettier, nicer: design, polish
    competitor: competitive
    hire, recruit
    colour, color
    behaviour, behavior
    licence, license
    analyse, analyze, analysis";
