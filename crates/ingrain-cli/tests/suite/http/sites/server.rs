//! Serves a manual at `/` and a game at `/game`. The arguments are the port, and `packed` or `live`.

use std::error::Error;

use axum::response::Html;
use axum::routing::get;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let manual = ingrain_http::live!("site", when = arguments[2] == "live").not_found("404.html");
    let game = ingrain_http::live!("game", when = arguments[2] == "live")
        .fallback("index.html")
        .header("*", "cross-origin-opener-policy", "same-origin")?
        .header("*", "cross-origin-embedder-policy", "require-corp")?
        .header("*.wasm.gz", "content-encoding", "gzip")?;
    let page = Html(format!("<script src='{}'></script>", manual.url("version.js")));

    let app = axum::Router::new().route("/rendered", get(page)).nest_service("/game", game).fallback_service(manual);
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", arguments[1].parse()?)).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
